# shellcheck shell=dash
# Two core types: CPUs 0-1 are P-cores, and 2-3 E-cores, which have no L1-dcache-load-misses.
# needs: tests/lib/counted tests/lib/marked

loads=L1-dcache-loads
misses=L1-dcache-load-misses

# Of L2_RQSTS.ALL_DEMAND_DATA_RD over MEM_INST_RETIRED.ALL_LOADS, in percent.
p_core_miss_rate() {
	awk "BEGIN { print 100 * $(rate 0xe124) / $(rate 0x81d0) }"
}

# machines: alder-lake

test_a_ratio_is_over_the_same_cores() {
	pmuinfo stat -e $loads,$misses -- spin 10 0 10 2 2>text
	assert_contains "$(grep 'dcache loads' text)" "$misses on cpu_core"
	assert_near "$(awk '/dcache loads/ { print $5 }' text)" "$(p_core_miss_rate)" 0.1
	pmuinfo stat -x, -e $loads,$misses -- spin 10 0 10 2 2>text
	assert_lacks "$(cat text)" accesses

	pmuinfo stat -d -o c.csv -- spin 40 0 40 2
	assert_equal "$(count c.csv $misses status)" partial
	assert_equal "$(cells c.csv pmu event=l1d-load-miss-rate)" cpu_core
	pmuinfo report c.csv -o again.csv
	assert_near "$(count again.csv l1d-load-miss-rate)" "$(p_core_miss_rate)" 1%
	assert_near "$(count c.csv branch-miss-rate)" 2.9 0.3
}

test_a_metric_is_over_the_same_cores() {
	pmuinfo stat -M "m=100*$misses/$loads" -o c.csv -- spin 10 0 10 2
	assert_equal "$(cells c.csv pmu event=m)" cpu_core
	assert_near "$(count c.csv m)" "$(p_core_miss_rate)" 0.1

	pmuinfo stat --regions -M "m=100*$misses/$loads" -o c.csv -- \
		marked cpu=0 +a loop=500000 cpu=2 loop=500000 -a
	assert_near "$(cells c.csv value event=m region=a | head -n 1)" "$(p_core_miss_rate)" 0.1

	taskset 4 pmuinfo stat -M "m=100*$misses/$loads" -o c.csv -- spin 5
	assert_equal "$(count c.csv m note)" "the target never ran on cpu_core"
}

test_a_core_type_that_lacks_an_event_matters_only_where_it_was_used() {
	local option

	for option in '' -A --per-thread '-I 20' '-r 2' --passes; do
		# shellcheck disable=SC2086 # an option and its value
		taskset 3 pmuinfo stat $option -d -o c.csv -- spin 30
		assert_lacks "$(cells c.csv status event=$misses)" partial
		assert_lacks "$(cells c.csv note)" cpu_atom
	done
	assert_near "$(cells c.csv value event=l1d-load-miss-rate pmu=)" "$(p_core_miss_rate)" 1%

	taskset 4 pmuinfo stat -e $misses -o c.csv -- spin 5
	assert_equal "$(count c.csv $misses status)" unsupported
	pmuinfo stat -a -e $misses -o c.csv -- true
	assert_equal "$(count c.csv $misses status)" partial
}

test_the_library_and_regions_ignore_an_unused_core_type() {
	assert_contains "$(counted $misses 0 start 1 read)" counted
	assert_contains "$(counted $misses 0 start 1 2 read)" partial
	assert_contains "$(counted $misses 2 start 3 read)" unsupported

	taskset 1 pmuinfo stat --regions -e $loads,$misses -o c.csv -- marked +p loop=200000 -p \
		+both loop=200000 cpu=2 loop=200000 -both +e loop=200000 -e
	assert_equal "$(cells c.csv status event=$misses region=p | sort -u)" counted
	assert_equal "$(cells c.csv status event=$misses region=both | sort -u)" partial
	assert_equal "$(cells c.csv status event=$misses region=e | sort -u)" unsupported
}

# Its first run is on a P-core, its second on an E-core, and so on.
alternating='if rm ran; then exec taskset 4 spin 30; else touch ran; exec taskset 1 spin 30; fi 2>/dev/null'

test_both_core_types_of_an_event_are_in_one_pass() {
	local events event

	events=$(seq 14 | sed 's/.*/r&c4/' | paste -sd,)
	pmuinfo stat --dry-run --passes -dd -e "$events" -o plan.csv
	for event in $(cells plan.csv event | sort -u); do
		[ "$(cells plan.csv pass "event=$event" | sort -u | grep -c .)" -le 1 ] || fail "$event is split"
	done

	pmuinfo stat --passes -e "$events" -o c.csv -- sh -c "$alternating" 2>stderr
	for event in $(echo "$events" | tr , ' '); do
		assert_equal "$(count c.csv "$event" status)" counted
		assert_near "$(count c.csv "$event" running_ns)" 45000000 16000000
	done
	assert_contains "$(cat stderr)" "different core types"
	assert_contains "$(cat stderr)" taskset
	taskset 1 pmuinfo stat --passes -e "$events" -- spin 10 2>stderr
	assert_lacks "$(cat stderr)" "core types"
}

test_an_event_of_one_core_type_is_partial_unless_its_pmu_is_named() {
	taskset 1 pmuinfo stat -e slots,cpu_core/slots/ -o c.csv -- spin 10 0 10 2
	assert_equal "$(count c.csv slots status)" partial
	assert_contains "$(count c.csv slots note)" "'cpu_atom' has no such event"
	assert_lacks "$(count c.csv cpu_core/slots/ status)" partial
	taskset 4 pmuinfo stat -e slots -o c.csv -- spin 5
	assert_equal "$(count c.csv slots status)" unsupported
	taskset 1 pmuinfo stat -e slots -o c.csv -- spin 5
	assert_equal "$(cells c.csv status | sort -u)" counted
	assert_equal "$(cells c.csv note | sort -u)" ""

	assert_contains "$(counted slots 0 start 1 2 read)" partial
	taskset 1 pmuinfo stat --regions -e slots -o c.csv -- marked +p loop=200000 -p \
		+both loop=200000 cpu=2 loop=200000 -both
	assert_equal "$(cells c.csv status event=slots region=p | sort -u)" counted
	assert_equal "$(cells c.csv status event=slots region=both | sort -u)" partial
}

test_an_unused_core_type_is_silent_without_privilege() {
	as_nobody taskset 1 pmuinfo stat -e cycles -- spin 10 2>text
	assert_contains "$(cat text)" "user mode only"
	assert_lacks "$(cat text)" cpu_atom
}

test_what_one_core_type_cannot_count_is_named_with_it() {
	local seven=r1c4,r2c4,r4c4,r8c4,r10c4,r20c4,r40c4

	assert_contains "$(pmuinfo stat --dry-run -d)" "Left out: $misses on cpu_atom"
	pmuinfo stat -e "{$seven}" -- spin 5 0 5 2 2>text
	assert_contains "$(cat text)" "fix: drop the braces"
	pmuinfo stat -e '{r1c4,r2c4,r4c4,r8c4,r10c4,r20c4}:D,r07' -- spin 5 0 5 2 2>text
	assert_contains "$(cat text)" "fix: drop a ':D'"
	pmuinfo stat -e iTLB-loads,cycles -o c.csv -- true
	assert_contains "$(count c.csv iTLB-loads note)" "has no such event"
}

test_strict_asks_for_every_core_type_that_the_target_may_use() {
	local events

	for events in $misses slots r1d1:D,r2d1:D,r4d1:D,r8d1:D,r10d1:D; do
		pmuinfo stat --strict -e "$events" -- touch started 2>stderr && fail "$events"
		assert_contains "$(cat stderr)" " on cpu_"
	done
	[ ! -e started ] || fail "the command was started"
	assert_status 0 taskset 3 pmuinfo stat --strict -e $misses,slots -- true
	assert_status 0 pmuinfo stat --strict -C 0 -e $misses,slots -- true
	assert_status 0 pmuinfo stat --strict -e cpu_core/slots/ -- true
}

test_topdown_on_e_cores() {
	local metric

	pmuinfo stat --topdown -C 2 -o c.csv -- sleep 0.02
	for metric in retiring=30 bad-speculation=5 frontend-bound=25 backend-bound=40; do
		assert_equal "$(cells c.csv pmu "event=${metric%=*}")" cpu_atom
		assert_near "$(count c.csv "${metric%=*}")" "${metric#*=}" 0.5
	done
}

test_topdown_has_each_core_type_that_was_used() {
	pmuinfo stat --topdown -r 2 -o c.csv -- spin 10 0 10 2
	assert_near "$(cells c.csv value event=retiring pmu=cpu_core run=)" 40 0.5
	assert_near "$(cells c.csv value event=retiring pmu=cpu_atom run=)" 30 0.5
}

# machines: alder-lake-p alder-lake

test_cycles_of_every_core_type_give_the_frequency() {
	pmuinfo stat -- spin 10 2>text
	assert_contains "$(cat text)" GHz
}

# machines: alder-lake meteor-lake

test_topdown_is_silent_about_an_unused_core_type() {
	taskset 3 pmuinfo stat --strict --topdown -- spin 10 2>p-cores
	taskset c pmuinfo stat --strict --topdown -- spin 10 2>e-cores
	pmuinfo stat --strict --topdown -C 2 -- true 2>>e-cores
	assert_contains "$(cat p-cores)" "Top-down on cpu_core"
	assert_contains "$(cat e-cores)" "Top-down on cpu_atom"
	assert_lacks "$(cat p-cores)" "on cpu_atom"
	assert_lacks "$(cat e-cores)" "on cpu_core"
	assert_lacks "$(cat p-cores e-cores)" "[1]"
	assert_lacks "$(cat p-cores e-cores)" warning
}

# machines: alder-lake meteor-lake lunar-lake arrow-lake

test_text_has_no_row_for_an_unused_core_type() {
	taskset 3 pmuinfo stat -d -- spin 40 2>text
	assert_lacks "$(cat text)" "on cpu_atom"
	assert_lacks "$(cat text)" partial
	taskset c pmuinfo stat -ddd -- spin 60 2>text
	assert_lacks "$(cat text)" "on cpu_core"
	assert_lacks "$(cat text)" partial
}

# machines: alder-lake

# Counts follow time here, so the verdicts mean nothing, but the rates tell the core type.
test_doctor_checks_each_core_type() {
	local type cpu

	taskset 1 pmuinfo doctor --check -o c.csv || true
	for type in cpu_core:0 cpu_atom:2; do
		cpu=${type#*:} type=${type%:*}
		assert_near $((1000 * $(count c.csv "$type/cycles/u") / $(count c.csv "$type/instructions/u"))) \
			$((1000 * $(generic_rate cycles "$cpu") / $(generic_rate instructions))) 3%
	done
	assert_equal "$(count c.csv page-faults:u verdict)" agrees
}
