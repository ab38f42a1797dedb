# shellcheck shell=dash
# What the other cases assume of the guest, without pmuinfo.

# machines: skylake alder-lake zen4

test_a_test_may_change_the_machine() {
	set_watchdog 0
	set_paranoid -1
	echo 0 >/sys/devices/system/cpu/cpu3/online
	assert_equal "$(cat /sys/devices/system/cpu/online)" 0-2
}

test_the_next_test_starts_afresh() {
	assert_equal "$(cat /proc/sys/kernel/nmi_watchdog)" 1
	assert_equal "$(cat /proc/sys/kernel/perf_event_paranoid)" 2
	assert_equal "$(cat /sys/devices/system/cpu/online)" 0-3
	assert_equal "$(as_nobody id -u)" 65534
}

# machines: skylake

test_rates_follow_the_encoding() {
	assert_equal "$(rate 0x3f24)" $((0x3f24))
	assert_equal "$(rate 0x2843f24)" $((0x3f24 + 200000 + 1000 + 2000))
	assert_equal "$(rate 0x1b7 0x10001)" $((0x1b7 + 0x10001 % 9973))
	assert_equal "$(rate 0xc4)" "$(generic_rate branches)"
	perf stat -x, -o perf.csv -e r3f24 spin 100
	assert_near "$(grep r3f24 perf.csv | cut -d, -f1)" $((100 * 0x3f24)) 5%
}

test_linuxs_tables_are_at_hand() {
	use_linux_tables
	pmuinfo import --list -o imports.csv
	assert_equal "$(cells imports.csv source)" linux
}

# machines: skylake sapphire-rapids

# With so short a period, the counter overflows again before the handler has stopped it.
test_pebs_goes_on_after_an_overflow_in_the_handler() {
	taskset 1 perf record -q -N --no-bpf-event -g -c 200 -e cycles:pp -o a.data -- spin 100
	assert_near "$(perf script -G -F event -i a.data | wc -l)" 200 15%
}
