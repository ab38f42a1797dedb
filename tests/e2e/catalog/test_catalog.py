"""list, show, encode and decode. Expected codes are from the vendors' manuals."""

import os
import platform
import re

import support

COLUMNS = ("model,pmu,event,umask,code,umask_code,modifiers,type,config,config1,config2,perf,"
           "countable,source,description,note,version").split(",")
MACHINES = support.BUILD / "tests/fake/machines"
SKYLAKE = ("--model", "skylake")


def need_x86_libpfm():
    support.need(platform.machine() == "x86_64", "libpfm has x86's tables only on x86")


class Case(support.TestCase):
    def rows(self, *args, **options):
        return self.pmuinfo(*args, "--format", "csv", **options).csv()

    def snapshot(self, files):
        for name, text in files.items():
            self.write(f"root/{name}", text)
        return "--sysroot", self.dir / "root"


class List(Case):
    def test_the_default_view_is_short_and_sets_the_countable_apart(self):
        support.need_counting()
        text = self.pmuinfo("--list").stdout
        countable, _, known = text.partition("KNOWN, BUT NOT COUNTABLE HERE")
        self.assertIn("page-faults", countable)
        self.assertIn("cache-misses", text)
        self.assertNotIn("page-faults", known)
        self.assertLess(text.count("\n"), 400)

    def test_a_machine_with_no_pmu_knows_its_events_and_says_why_it_cannot_count_them(self):
        text = self.pmuinfo("list", "--sysroot", MACHINES / "cloud").stdout
        known = text.partition("KNOWN, BUT NOT COUNTABLE HERE")[2]
        self.assertIn("no hardware counters", known)
        self.assertIn("cache-misses", text.partition("KNOWN")[0].partition("CAN BE SIMULATED")[2])

    def test_a_cpu_that_nothing_knows_has_the_kernels_events(self):
        cpu = "sys/bus/event_source/devices/cpu"
        root = self.snapshot({
            "proc/cpuinfo": "processor : 0\nvendor_id : Newcomer\ncpu family : 9\nmodel : 26\n"
                            "stepping : 1\n",
            f"{cpu}/type": "4\n", f"{cpu}/format/event": "config:0-7\n",
            f"{cpu}/events/widgets": "event=0x55\n"})
        text = self.pmuinfo("list", *root).stdout
        for part in "Newcomer-9-1A-1", "widgets", "cycles", "pmuinfo update":
            self.assertIn(part, text)
        [row] = self.rows("list", "widgets", *root)
        self.assertEqual((row["config"], row["source"], row["countable"]), ("0x55", "sysfs", "yes"))

    def test_csv_has_each_unit_mask_with_its_modifiers(self):
        need_x86_libpfm()
        rows = self.rows("list", *SKYLAKE)
        self.assertEqual(list(rows[0]), COLUMNS)
        [row] = [row for row in rows if (row["event"], row["umask"]) == ("L2_RQSTS", "MISS")]
        self.assertEqual([row[name] for name in ("pmu", "code", "umask_code", "type", "perf")],
                         ["skl", "0x24", "0x3f", "4", "r3f24"])
        self.assertLessEqual({"u", "k", "c", "e", "i"}, set(row["modifiers"].split()))

    def test_json_nests_each_pmu_and_event_once_even_when_ranked(self):
        need_x86_libpfm()
        args = "list", "--model", "skylake-x", "miss"
        document = self.pmuinfo(*args, "--format", "json").json()
        self.assertEqual((document["format"], document["version"]), ("pmuinfo-events", 1))
        events = [(pmu["pmu"], event["event"], len(event["attributes"]))
                  for pmu in document["pmus"] for event in pmu["events"]]
        self.assertEqual(len({event[:2] for event in events}), len(events))
        self.assertEqual(sum(event[2] for event in events), len(self.rows(*args)))
        self.assertEqual(list(document["pmus"][0]["events"][0]["attributes"][0]), COLUMNS)

    def test_the_best_match_comes_first(self):
        need_x86_libpfm()
        for words, best in [(["l2", "miss"], [("l2-misses", ""), ("L2_RQSTS", "MISS")]),
                            (["l2_rqsts.miss"], [("L2_RQSTS", "MISS")]),
                            (["cycles"], [("cycles", "")]),
                            (["tlb", "miss"], [("dtlb-misses", ""), ("itlb-misses", "")]),
                            (["baclear*"], [("BACLEARS", "ANY")])]:
            rows = self.rows("list", *SKYLAKE, *words)[:len(best)]
            self.assertEqual([(row["event"], row["umask"]) for row in rows], best)

    def test_matches_fit_a_narrow_terminal(self):
        lines = support.on_terminal(self, support.PMUINFO, "list", "--model", "zen5", "l2", "miss",
                                    width=70).splitlines()
        # A Zen 5 with no PMU says so of its own events.
        self.assertRegex(lines[0], r"^l2-misses  cpu  config=0x964(  not countable)?$")
        self.assertIn("Requests from the L1", lines[1])
        self.assertLessEqual(max(map(len, lines[:14])), 70)

    def test_show_says_what_it_does_not_know(self):
        def show(model, name):
            return self.pmuinfo("show", "--model", model, name).stdout

        self.assertIn("may have no event for it", show("zen4", "LLC-loads"))
        self.assertNotIn("may have no event for it", show("zen4", "cache-misses"))
        self.assertEqual(show("alderlake", "llc-misses").count("picks the type at boot"), 1)
        self.assertRegex(show("neoverse-v2", "dtlb-misses"), r"perf +r34\n")

    def test_no_match_is_status_1(self):
        self.assertIn("pmuinfo decode", self.pmuinfo("list", "0x3f24ff", status=1).stderr)
        self.assertIn("nothing matches", self.pmuinfo("list", "zzzzzz", status=1).stderr)

    def test_a_model_given_as_a_word_gets_advice(self):
        for command in "list", "export":
            self.assertIn("write --model neoverse-n2", self.pmuinfo(command, "zzzzzz", "neoverse-n2", status=1).stderr)
            self.assertNotIn("write --model", self.pmuinfo(command, "zzzzzz", status=1).stderr)

    def test_no_heading_stands_over_nothing(self):
        cloud = "--sysroot", MACHINES / "cloud"
        own = self.rows("encode", "r1", *cloud)[0]["model"]
        self.assertNotIn("\nCOUNTABLE HERE", self.pmuinfo("list", "--model", own, *cloud).stdout)
        result = self.pmuinfo("list", "--model", "z16", "--countable", *cloud, status=1)
        self.assertNotIn("COUNTABLE", result.stdout)
        self.assertIn("nothing matches", result.stderr)

    def test_an_empty_word_leaves_nothing_out(self):
        self.assertIn("cycles", [row["event"] for row in self.rows("list", *SKYLAKE, "", "cycles")])

    def test_models_are_not_filtered_by_what_is_countable(self):
        self.assertIn("--countable", self.pmuinfo("list", "--models", "--countable", status=2).stderr)

    def test_every_way_to_name_a_model(self):
        for name in "skylake-x", "SkylakeX", "skx", "GenuineIntel-6-55-4":
            self.assertEqual(self.rows("encode", "--model", name, "r1")[0]["model"], "skylake-x")
        self.assertIn("'skylake'", self.pmuinfo("list", "--model", "skylak", status=2).stderr)
        self.assertLessEqual({"zen5", "neoverse-n1"},
                             {row["model"] for row in self.rows("list", "--models")})

    def test_pmus_have_their_counters_and_boxes_fold_into_families(self):
        rows = self.rows("list", "--pmus", "--sysroot", MACHINES / "skylake-server")
        pmus = {row["kernel_pmu"]: row for row in rows}
        self.assertEqual((pmus["cpu"]["counters"], pmus["cpu"]["fixed_counters"]), ("4", "3"))
        self.assertEqual((pmus["uncore_imc"]["boxes"], pmus["uncore_imc"]["cpus"]), ("6", "0,4"))

    def test_countable_leaves_out_what_an_arm_core_lacks(self):
        rows = self.rows("list", "--countable", "--sysroot", MACHINES / "emulated-n1")
        names = {row["event"].lower() for row in rows}
        self.assertIn("inst_retired", names)
        self.assertNotIn("l1d_cache_refill", names)

    def test_a_full_disk_is_an_error(self):
        self.pmuinfo("list", "-o", "/dev/full", status=2)


class Tracepoints(Case):
    def fake_tracefs(self):
        return self.snapshot({f"sys/kernel/tracing/events/{name}": text for name, text in {
            "enable": "0", "sched/enable": "0", "sched/sched_switch/id": "310\n",
            "sched/sched_wakeup/id": "312\n", "irq/irq_handler_entry/id": "150\n"}.items()})

    def test_they_are_summed_up_until_a_word_asks(self):
        root = self.fake_tracefs()
        text = self.pmuinfo("list", *root).stdout
        self.assertIn("pmuinfo list tracepoint", text)
        self.assertNotIn("sched_switch", text)
        self.assertEqual([(row["event"], row["config"]) for row in self.rows("list", "sched:", *root)],
                         [("sched:sched_switch", "0x136"), ("sched:sched_wakeup", "0x138")])

    def test_a_colon_asks_for_one_system(self):
        root = self.snapshot({f"sys/kernel/tracing/events/{name}/id": "1\n" for name in (
            "sched/sched_switch", "sched_ext/sched_ext_dump", "syscalls/sys_enter_sched_yield")})
        self.assertEqual([row["event"] for row in self.rows("list", "sched:", *root)],
                         ["sched:sched_switch"])

    def test_a_pattern_gives_each_match(self):
        rows = self.rows("encode", "s*:*:k", *self.fake_tracefs())
        self.assertEqual([row["perf"] for row in rows],
                         ["sched:sched_switch:k", "sched:sched_wakeup:k"])

    def test_a_typo_gets_the_nearest_one(self):
        result = self.pmuinfo("encode", "sched:sched_swich", *self.fake_tracefs(), status=2)
        self.assertIn("'sched:sched_switch'", result.stderr)

    def test_an_unreadable_tracefs_is_a_denial(self):
        support.need_root()
        root = self.fake_tracefs()
        (self.dir / "root/sys/kernel/tracing").chmod(0o700)
        for args, status in (["encode", "sched:sched_switch"], 2), (["list", "sched:"], 1):
            result = self.pmuinfo(*args, *root, unprivileged=True, status=status)
            self.assertIn("may not read tracefs", result.stderr)

    def test_the_real_kernels_id(self):
        path = f"{support.TRACEFS}/events/sched/sched_switch/id"
        [row] = self.rows("encode", "sched:sched_switch", tracefs=True)
        self.assertEqual(int(row["config"], 16), int(self.command("cat", path, tracefs=True).stdout))


class Show(Case):
    def test_every_spelling_and_the_source(self):
        need_x86_libpfm()
        text = self.pmuinfo("show", *SKYLAKE, "l2_rqsts.miss").stdout
        for part in ("skl::L2_RQSTS:MISS", "cpu/event=0x24,umask=0x3f/", "r3f24", "general 0-3",
                     "type=4 config=0x3f24", "libpfm 4."):
            self.assertIn(part, text)

    def test_a_replaced_field_shows_in_every_spelling(self):
        need_x86_libpfm()
        text = self.pmuinfo("show", *SKYLAKE, "CYCLE_ACTIVITY.STALLS_TOTAL:c=9").stdout
        self.assertRegex(text, r"Vendor +CYCLE_ACTIVITY.STALLS_TOTAL:c=9\n")
        self.assertNotIn("skl::", text)
        for name, cells in [
                ("CYCLE_ACTIVITY.STALLS_TOTAL:c=9", ["0x4", "c=9", "0x90004a3"]),
                ("L2_RQSTS.MISS:u0x1:u", ["0x1", "umask=0x1:u", "0x124"]),
                ("L2_RQSTS.MISS:config1=0x12", ["0x3f", "config1=0x12", "0x3f24"]),
                ("FP_ARITH:SCALAR_DOUBLE:SCALAR_SINGLE:c=1", ["0x3", "c=1", "0x10003c7"])]:
            [row] = self.rows("encode", *SKYLAKE, name)
            self.assertEqual([row[key] for key in ("umask_code", "modifiers", "config")], cells)

    def test_an_event_lists_its_unit_masks_whether_or_not_it_has_a_default(self):
        need_x86_libpfm()
        self.assertRegex(self.pmuinfo("show", *SKYLAKE, "L2_RQSTS").stdout, r"PF_MISS +0x3824")
        self.assertRegex(self.pmuinfo("show", "skx_unc_imc0::UNC_M_CAS_COUNT").stdout, r"WR +0xc04")

    def test_what_cache_misses_counts(self):
        self.assertIn("last-level", self.pmuinfo("show", *SKYLAKE, "cache-misses").stdout)
        self.assertIn("L2", self.pmuinfo("show", "--model", "zen4", "cache-misses").stdout)

    def test_a_table_wins_over_libpfm_and_the_conflict_is_told(self):
        need_x86_libpfm()
        self.write("db/events.csv",
                   'name,models,terms\nMEM_LOAD_MISC_RETIRED.UC,icelake-x,"event=0xd4,umask=4"\n')
        args = "--model", "icx", "icx::MEM_LOAD_MISC_RETIRED:UC"
        self.assertEqual(self.rows("encode", *args)[0]["config"], "0x4d4")
        self.assertIn("user wins over libpfm, which has config=0x4c4",
                      self.pmuinfo("show", *args).stdout)

    def test_a_row_for_a_mistyped_model_is_refused(self):
        self.write("db/events.csv", "name,models,terms\na,amd ZEN4,event=1\nb,zen5 skylak,event=2\n")
        error = self.pmuinfo("encode", "--model", "zen5", "b", status=2).stderr
        self.assertRegex(error, r"(?s)events.csv\D+3\b.*'skylak' is no CPU model.*mean 'skylake'")

    def test_the_column_may_be_called_model(self):
        self.write("db/events.csv", "name,model,terms\nmine,zen4,event=0x24\n")
        self.assertEqual(self.rows("encode", "--model", "zen4", "mine")[0]["config"], "0x24")
        self.assertIn("unknown event", self.error("encode", *SKYLAKE, "mine"))

    def test_a_row_without_a_core_type_never_yields_to_another_event(self):
        self.write("db/events.csv", "name,pmu,terms\nL2_RQSTS.MISS,,event=0x25\n"
                                    "both,,event=1\nboth,cpu_atom,event=2\n")
        self.write("db/portable.csv", "name,models,native\nl2-misses,adl,both\n")
        for name in "L2_RQSTS.MISS", "l2-misses":
            self.assertRegex(self.error("encode", "--model", "adl", name),
                             r"\.csv needs a pmu for alderlake")
        self.assertEqual([(row["pmu"], row["config"])
                          for row in self.rows("encode", "--model", "adl", "both")],
                         [("cpu_atom", "0x2")])
        self.assertEqual({row["config"]
                          for row in self.rows("encode", "--all-models", "L2_RQSTS.MISS")
                          if row["model"] in ("skylake", "alderlake")}, {"0x25"})

    def test_a_wildcard_in_a_name_does_not_mean_every_model(self):
        self.write("db/events.csv", "name,models,terms\na,zen5 *,event=1\nb,zen*,event=2\n")
        error = self.pmuinfo("encode", "--model", "skylake", "b", status=2).stderr
        self.assertRegex(error, r"events.csv\D+3\b.*'zen\*' is no CPU model")

    def test_a_field_that_the_kernel_lacks_is_refused(self):
        self.write("db/events.csv", 'name,terms\nlate,"event=0xc6,umask=1,frontend=0x11"\n')
        cpu = "sys/bus/event_source/devices/cpu"
        root = self.snapshot({
            "proc/cpuinfo": (MACHINES / "skylake-server/proc/cpuinfo").read_text(),
            f"{cpu}/type": "4", f"{cpu}/format/event": "config:0-7",
            f"{cpu}/format/umask": "config:8-15"})
        self.assertIn("does not take frontend=0x11", self.pmuinfo("show", "late", *root).stdout)


class Encode(Case):
    def test_one_name_on_every_model(self):
        codes = {(row["model"], row["config"])
                 for row in self.rows("encode", "--all-models", "l2-misses")}
        self.assertLessEqual({("skylake", "0x3f24"), ("zen4", "0x964"), ("neoverse-n1", "0x17")},
                             codes)

    def test_a_rows_config_keeps_the_fields_before_it(self):
        self.write("db/events.csv", 'name,terms\nmine,"cmask=1,inv,config=0x3c"\n')
        self.assertEqual([row["config"] for row in self.rows("encode", *SKYLAKE, "mine", "mine:c=2")],
                         ["0x180003c", "0x280003c"])

    def test_a_failure_leaves_the_old_file(self):
        self.write("codes.csv", "old")
        self.pmuinfo("encode", "-o", "codes.csv", "cycles", "cyles", status=2)
        self.assertEqual(self.read("codes.csv"), "old")

    def test_perf_reads_our_spellings_as_the_same_attr(self):
        need_x86_libpfm()
        perf = support.need_program("perf")
        machine = MACHINES / "skylake-server"
        sysfs = self.dir / "sys"
        sysfs.mkdir()
        (sysfs / "bus").symlink_to(machine / "sys/bus")
        (sysfs / "devices").symlink_to(machine / "sys/bus/event_source/devices")
        for row in self.rows("encode", "--sysroot", machine, "L2_RQSTS.MISS:c1:u", "LLC-loads:k",
                             "OFFCORE_RESPONSE_0:DMND_DATA_RD:ANY_RESPONSE", "mem:0x1000/8:w",
                             "FRONTEND_RETIRED.DSB_MISS:pp"):
            said = self.command(perf, "stat", "-vv", "-e", row["perf"], "true", status=None,
                                env={"SYSFS_PATH": sysfs}).stderr.split("-----\nsys_perf")[0]
            for column in "type", "config", "config1", "config2":
                found = re.search(rf"^  (?:{{ \w+, )?{column}(?: }})? +(\w+)", said, re.M)
                self.assertEqual(int(found[1], 0) if found else 0, int(row[column], 0), said)

    def test_software_events_load_neither_libpfm_nor_the_tables(self):
        support.need_counting()
        self.write("db/models.csv", '"never closed')
        result = self.pmuinfo("stat", "-e", "task-clock,page-faults", "--", "sh", "-c",
                              "cat /proc/$PPID/maps")
        self.assertIn(os.fspath(support.PMUINFO), result.stdout)
        self.assertNotIn("libpfm", result.stdout)

    def test_libpfms_switch_does_not_reach_the_command(self):
        support.need_counting()
        need_x86_libpfm()
        result = self.pmuinfo("stat", "-e", "cs:u,faults,hsw::BACLEARS:ANY", "--", "env")
        self.assertNotIn("LIBPFM", result.stdout)


class Decode(Case):
    def test_codes_get_their_names_and_flags(self):
        need_x86_libpfm()
        for code, name in [("r3f24", "L2_RQSTS:MISS"), ("0X3F24", "L2_RQSTS:MISS"),
                           ("r1843f24", "L2_RQSTS:MISS:c=1:i=1:e=1"),
                           ("0x513f24", "L2_RQSTS:MISS:u"), ("0x533f24", "L2_RQSTS:MISS"),
                           ("r180010e", "UOPS_ISSUED:STALL_CYCLES"),
                           ("cpu/event=0xcd,umask=1,ldlat=4/",
                            "MEM_TRANS_RETIRED:LOAD_LATENCY:ldlat=4")]:
            lines = self.pmuinfo("decode", *SKYLAKE, code).stdout.splitlines()
            self.assertEqual(lines[1].split()[0], name)

    def test_unit_masks_are_combined(self):
        need_x86_libpfm()
        self.assertIn("RETIRED_SSE_AVX_FLOPS:ADD_SUB_FLOPS:MULT_FLOPS",
                      self.pmuinfo("decode", "--model", "zen3", "r303").stdout)

    def test_a_code_with_no_name_is_status_1_and_the_others_are_named(self):
        result = self.pmuinfo("decode", *SKYLAKE, "r9924", "r3f24", status=1)
        self.assertIn("L2_RQSTS", result.stderr)
        self.assertIn("l2-misses", result.stdout)
        self.pmuinfo("decode", *SKYLAKE, "nonsense", status=2)
