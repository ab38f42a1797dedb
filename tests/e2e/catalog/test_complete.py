"""Whatever imports encodes, the vendors' formulas resolve, and CPUs can be compared."""

import json
import sys

import support
from support import Counts

sys.path.insert(0, str(support.SOURCE / "tests/fake"))
import snapshots  # noqa: E402

FAKE = support.BUILD / "tests/fake/pmuinfo-fake"


class Case(support.TestCase):
    def load(self, model, *entries):
        self.write("t.json", json.dumps(entries))
        self.pmuinfo("import", "--strict", "--model", model, "t.json")

    def configs(self, *args):
        return [row["config"] for row in self.pmuinfo("encode", "--format", "csv", *args).csv()]

    def metric(self, model, name):
        [row] = self.pmuinfo("show", "--model", model, "--format", "csv", name).csv()
        return row

    def bare_models(self):
        """Two models with the user's rows alone, and one with no event."""
        self.write("db/models.csv", "name,arch,cpuids\nold,riscv,0x1-0x1-0x1\n"
                   "new,riscv,0x1-0x1-0x2\nbare,riscv,0x1-0x1-0x3\n")
        self.write("db/pmus.csv", "pmu,models,fields\ncpu,old new bare,event=config:0-15\n")
        self.write("db/events.csv", "name,models,terms,description\n"
                   "SAME.A_B,old,event=1,Kept\nsame.a.b,new,event=1,Kept and reworded\n"
                   "MOVED,old,event=2,Stores\nMOVED,new,event=3,Writes\n"
                   "GONE_WALKS,old,event=4,Page table walks for loads\n"
                   "FRESH_WALKS,new,event=5,Page table walks for loads and stores\n")


class LinuxsOmissions(Case):
    """The entries are as in Linux 6.12, and the codes as in libpfm."""

    def test_the_ninth_bit_of_a_code_is_restored(self):
        names = "UNC_Q_TxL_FLITS_G0.DATA", "UNC_Q_TxL_FLITS_G1.HOM_REQ"
        self.load("ivybridge-ep", *({"EventName": name, "UMask": "0x2", "Unit": "QPI"} for name in names))
        self.assertEqual([self.configs("--model=ivybridge-ep", name)[0] for name in names], ["0x200", "0x200200"])

    def test_an_event_keeps_the_filter_without_which_it_counts_nothing(self):
        name = "UNC_C_LLC_LOOKUP.DATA_READ"
        self.load("haswell-x", {"EventName": name, "EventCode": "0x34", "UMask": "0x3", "Unit": "CBOX"},
                  {"EventName": "OTHER", "EventCode": "0x1"})
        row = self.pmuinfo("encode", "--format=csv", "--model=haswell-x", name).csv()[0]
        self.assertEqual((row["config"], row["config1"]), ("0x334", "0xfe0000"))

    def test_an_event_is_refused_until_its_filter_is_given(self):
        """The filters and their bits are as in Linux's uncore_snbep.c."""
        for model, unit, code, umask, term, shift in [("haswell-x", "CBOX", "0x35", "0x1", "filter_opc", 52),
                                                      ("sandybridge-ep", "CBOX", "0x36", "0x48", "filter_nid", 10),
                                                      ("skylake-x", "CHA", "0x34", "0x3", "filter_state", 17)]:
            self.load(model, {"EventName": "UNC_X.SOME", "EventCode": code, "UMask": umask, "Unit": unit},
                      {"EventName": "UNC_X.ALL", "EventCode": "0x35", "UMask": "0x8", "Unit": unit})
            self.assertIn(f"{term}=VALUE", self.pmuinfo("encode", "--model", model, "UNC_X.SOME", status=2).stderr)
            self.assertEqual(self.configs("--model", model, "UNC_X.ALL")[0], "0x835")
            for name in f"UNC_X.SOME:{term}=1", f"uncore_{unit.lower()}/UNC_X.SOME,config1={1 << shift}/":
                row = self.pmuinfo("encode", "--format=csv", "--model", model, name).csv()[0]
                self.assertEqual(row["config1"], hex(1 << shift))


class Encodings(Case):
    def test_a_new_ibm_z_model_encodes_all_its_pmus(self):
        self.write("arch/s390/mapfile.csv", "Family-model,Version,Filename,EventType\n"
                   "^IBM.999[12].*$,3,cf_z99,core\n")
        self.write("arch/s390/cf_z99/basic.json", json.dumps([
            {"Unit": "CPU-M-CF", "EventCode": "7", "EventName": "MY_TICKS"},
            {"Unit": "PAI-CRYPTO", "EventCode": "4097", "EventName": "MY_CIPHER"},
            {"Unit": "PAI-EXT", "EventCode": "6145", "EventName": "MY_ADD"}]))
        self.pmuinfo("import", "arch")
        rows = self.pmuinfo("encode", "--model", "cf-z99", "--format", "csv", "MY_TICKS",
                            "MY_CIPHER", "MY_ADD").csv()
        self.assertEqual([(row["pmu"], row["config"]) for row in rows],
                         [("cpum_cf", "0x7"), ("pai_crypto", "0x1001"), ("pai_ext", "0x1801")])
        exported = self.pmuinfo("export", "--model", "cf-z99", "--format", "pmu-events").stdout
        self.assertEqual({event["EventName"]: event.get("Unit") for event in json.loads(exported)},
                         {"MY_TICKS": None, "MY_CIPHER": "PAI-CRYPTO", "MY_ADD": "PAI-EXT"})

    def test_uncore_extensions_land_where_intel_documents_them(self):
        for model, members, config in [
                ("sandybridge-ep", {"Unit": "PCU", "ExtSel": "1"}, 0x200003),
                ("ivybridge-ep", {"Unit": "PCU", "ExtSel": "1"}, 0x200003),
                ("sandybridge-ep", {"Unit": "UBOX", "ExtSel": "1", "UMask": "0x1"}, 0x200103),
                ("sapphirerapids", {"Unit": "M2HBM", "UMask": "0x20", "UMaskExt": "0x3"},
                 0x300002003),
                ("sapphirerapids", {"Unit": "IIO", "UMaskExt": "0x70000"}, 7 << 48 | 3),
                ("zen6", {"Unit": "UMCPMC", "RdWrMask": "0x2"}, 0x203)]:
            with self.subTest(model=model, members=members):
                self.load(model, {"EventName": "MY_EVENT", "EventCode": "0x3", **members})
                self.assertEqual(set(self.configs("--model", model, "MY_EVENT")), {hex(config)})

    def test_libpfms_names_need_no_table_of_libpfm(self):
        for model, name, config in [("emeraldrapids", "emr::MEM_LOAD_RETIRED:L3_MISS", "0x20d1"),
                                    ("neoverse-n1", "arm_n1::INST_RETIRED", "0x8"),
                                    ("skylake", "ARM_N1::INST_RETIRED", "0x8"),
                                    ("alderlake", "adl_grt::LLC_REFERENCES:u", "0x4f2e"),
                                    ("skylake-x", "LLC_MISSES", "0x412e")]:
            self.assertEqual(self.configs("--model", model, name), [config], name)
        self.assertIn("unknown event", self.error("encode", "--model", "zen5", "LLC_MISSES"))

    def test_a_modifier_that_libpfm_denies_is_refused(self):
        [row] = self.pmuinfo("list", "--models", "--model", "goldmont", "--format", "csv").csv()
        support.need("libpfm" in row["sources"], "needs libpfm's x86 tables")
        self.assertIn("modifier 't'", self.error("encode", "glm::INST_RETIRED:ANY_P:t"))
        self.assertEqual(self.configs("skl::INST_RETIRED:ANY_P:t"), ["0x2000c0"])


class Telemetry(Case):
    def specification(self, minor, formula):
        return json.dumps({
            "groups": {"metrics": {"Mine": {"metrics": ["my_ratio"]}}},
            "product_configuration": {"product_name": "Example", "part_num": "0xd4f",
                                      "implementer": "0x41", "major_revision": "0",
                                      "minor_revision": minor},
            "events": {"MY_EVENT": {"code": "0x0123", "title": "Short", "description": "Long"}},
            "metrics": {"my_ratio": {"formula": formula, "units": "percent of cycles"}}})

    def test_events_metrics_and_groups_are_read(self):
        self.write("t.json", self.specification("0", "MY_EVENT / CPU_CYCLES"))
        self.pmuinfo("import", "--strict", "t.json")
        self.assertEqual(self.configs("--model", "neoverse-v2", "MY_EVENT"), ["0x123"])
        row = self.metric("neoverse-v2", "Mine")
        self.assertEqual((row["metric"], row["events"], row["unit"], row["source"]),
                         ("my_ratio", "MY_EVENT CPU_CYCLES", "% of cycles", "arm"))

    def test_the_revision_chooses_the_formula(self):
        for early, late in ("a", "b"), ("b", "a"):
            self.write(f"t/{early}.json", self.specification(0, "MY_EVENT"))
            self.write(f"t/{late}.json", self.specification(3, "CPU_CYCLES"))
            self.pmuinfo("import", "--strict", "t")
            self.assertEqual(self.metric("neoverse-v2", "my_ratio")["formula"],
                             "(CPU_CYCLES) if strcmp_cpuid_str(0x410fd4f3) else (MY_EVENT)")


class Formulas(Case):
    def fake_stat(self, machine, *args):
        return Counts(self.command(FAKE, "stat", "-o", "-", "--format", "csv", *args,
                                   env={"FAKE_MACHINE": machine}).csv())

    def test_a_retirement_latency_is_typical_or_missing_and_says_which(self):
        self.load("skylake-x",
                  {"EventName": "MY.KNOWN", "EventCode": "0xc4", "RetirementLatencyMean": 2.5},
                  {"EventName": "MY.OTHER", "EventCode": "0xc5"},
                  {"MetricName": "known", "MetricExpr": "MY.KNOWN * min(MY.KNOWN:R, 7)"},
                  {"MetricName": "other", "MetricExpr": "MY.OTHER * cpu@MY.OTHER@R"})
        counts = self.fake_stat("skylake-server", "-M", "known,other", "--", "true")
        known, other = counts.where(kind="metric")
        self.assertEqual(float(known["value"]), counts.value("MY.KNOWN") * 2.5)
        self.assertIn("typical-latency", known["causes"])
        self.assertEqual((other["value"], other["status"]), ("", "unsupported"))
        self.assertIn("retirement latency of cpu/MY.OTHER/", other["note"])
        self.assertFalse(counts.where(event="MY.OTHER"))

    def test_intels_file_of_latencies_is_read(self):
        self.write("t.json", json.dumps({"Data": {"MY.EVENT": {"MIN": 0, "MEAN": 6.11}}}))
        self.pmuinfo("import", "--strict", "--model", "graniterapids", "t.json")
        self.assertEqual(self.metric("graniterapids", "MY.EVENT:R")["formula"], "6.11")

    def test_system_power_is_in_watts(self):
        for formula in (r"(power@energy\-pkg@ * 61 + 15.6 * power@energy\-ram@) / (duration_time * 1e6)",
                        "(FREERUN_PKG_ENERGY_STATUS * 61 + 15.6 * FREERUN_DRAM_ENERGY_STATUS) / 1e6"):
            self.load("skylake-x", {"MetricName": "tma_info_system_power", "MetricExpr": formula})
            counts = self.fake_stat("skylake-server", "-a", "-M", "tma_info_system_power", "--", "true")
            joules = counts.value("power/energy-pkg/") + counts.value("power/energy-ram/")
            watts = joules / (counts.value("duration_time") / 1e9)
            self.assertGreater(watts, 0)
            self.assertNear(counts.value("tma_info_system_power", kind="metric"), watts, watts * 1e-6)

    def test_slots_are_not_divided_by_themselves(self):
        self.load("icelake", {"MetricName": "tma_info_thread_slots_utilization", "MetricExpr":
                              "(tma_info_thread_slots / (TOPDOWN.SLOTS / 2) if #SMT_on else 1)"})
        self.assertIn("needs the whole core's count",
                      self.metric("icelake", "tma_info_thread_slots_utilization")["note"])

    def test_ticks_of_one_core_type(self):
        self.load("alderlake", {"MetricName": "ticks", "Unit": "cpu_core",
                                "MetricExpr": r"msr@tsc\,cpu\=cpu_core@"},
                  {"MetricName": "all_ticks", "MetricExpr": "TSC"})
        self.assertEqual(self.metric("alderlake", "ticks")["events"],
                         "cpu_core/CPU_CLK_UNHALTED.REF_TSC/")
        self.assertEqual(self.metric("alderlake", "all_ticks")["events"], "msr/tsc/")
        # CPUs 0 to 7 are its performance cores.
        counts = self.fake_stat("alder-lake", "-C", "7-10", "-M", "ticks", "--", "true")
        self.assertGreater(counts.value("msr/tsc/"), 0)
        self.assertEqual(counts.value("ticks", kind="metric"), counts.value("msr/tsc/") / 4)

    def test_power_has_a_metric_for_each_chip(self):
        machine = snapshots.Machine(self.dir / "power", "ppc64le", watchdog=False)
        machine.x86_cpus({0: (0, 0)}, ("GenuineIntel", 6, 0x55, 4), "any")
        machine.pmu("hv_24x7", None,
                    {"domain": "config:0-3", "chip": "config:16-31", "offset": "config:32-63"},
                    {"PM_PB_CYC": "domain=0x1,offset=0x28,chip=?"},
                    {"cpumask": 0, "interface/sockets": 2})
        root = ("--sysroot", machine.root)
        self.assertEqual(self.configs(*root, "hv_24x7/PM_PB_CYC,chip=1/"), ["0x2800010001"])
        self.assertIn("needs a value for 'chip'", self.error("encode", *root, "hv_24x7/PM_PB_CYC/"))
        plan = self.pmuinfo("stat", *root, "--dry-run", "-a", "--format", "csv", "-o", "-", "-M",
                            r"bus=hv_24x7@PM_PB_CYC\,chip\=?@").stdout
        for chip in 0, 1:
            self.assertIn(f"hv_24x7/PM_PB_CYC,chip={chip}/", plan)
        self.assertNotIn("chip=2", plan)
        (machine.root / "sys/bus/event_source/devices/hv_24x7/interface/sockets").write_text("1025\n")
        result = self.pmuinfo("stat", *root, "--dry-run", "-a", "-M", r"bus=hv_24x7@PM_PB_CYC\,chip\=?@",
                              status=125)
        self.assertIn("sockets is 1025, and the limit is 1024", result.stderr)


class Coverage(Case):
    def test_models_have_their_numbers_of_events_and_sources(self):
        self.bare_models()
        self.load("new", {"EventName": "IMPORTED", "EventCode": "0x9"})
        rows = {row["model"]: (row["events"], row["sources"], row["coverage"])
                for row in self.pmuinfo("list", "--models", "--format", "csv").csv()}
        self.assertEqual([rows["bare"], rows["old"], rows["new"]],
                         [("0", "", "partial"), ("3", "user", "partial"),
                          ("4", "linux user", "vendor")])

    def test_every_format_says_how_complete_it_is(self):
        self.bare_models()
        marks = {"csv": ",partial\n", "json": '"partial"', "pmu-events": '"partial"',
                 "c": "Incomplete", "html": "Incomplete"}
        for name, mark in marks.items():
            self.assertIn(mark, self.pmuinfo("export", "--model", "old", "--format", name).stdout)
            self.assertIn("no native event of bare",
                          self.error("export", "--model", "bare", "--format", name, "-o", "out"))
            self.assertFalse((self.dir / "out").exists())
        self.assertRegex(self.pmuinfo("export", "--all-models", "--format", "c", "MOVED").stdout,
                         r"Incomplete for .*\bbare\b")
        self.load("old", {"EventName": "IMPORTED", "EventCode": "0x9"})
        for name, mark in marks.items():
            self.assertNotIn(mark, self.pmuinfo("export", "--model", "old", "--format", name).stdout)


class AcrossCpus(Case):
    def test_versus_has_what_was_added_removed_and_recoded(self):
        self.bare_models()
        args = "list", "--model", "new", "--versus", "old"
        result = self.pmuinfo(*args, "--format", "csv")
        self.assertEqual([(row["change"], row["event"], row["config"], row["versus_config"])
                          for row in result.csv()],
                         [("added", "FRESH_WALKS", "0x5", ""), ("removed", "GONE_WALKS", "", "0x4"),
                          ("recoded", "MOVED", "0x3", "0x2")])
        self.assertIn("only a few events of old are known", result.stderr)
        self.assertIn("1 added (only new), 1 removed (only old), 1 recoded\n",
                      self.pmuinfo(*args).stdout)
        self.assertRegex(self.pmuinfo(*args, "--format", "markdown").stdout, r"\| recoded +\|")
        # A word in one side's description does not make the event look added.
        rows = json.loads(self.pmuinfo(*args, "--format", "json", "writes").stdout)
        self.assertEqual([row["change"] for row in rows], ["recoded"])
        self.pmuinfo(*args, "reworded", status=1)
        self.assertIn("no native event of bare", self.error("list", "--model", "new", "--versus", "bare"))

    def test_versus_takes_no_name_of_libpfms_for_a_change_between_two_tables(self):
        if "skl" not in self.pmuinfo("list", "--model", "skylake", "--pmus").stdout.split():
            self.skipTest("libpfm has no table of Skylake here")
        kept = {"EventName": "KEPT", "EventCode": "0x9"}
        self.load("skylake", kept, {"EventName": "GONE", "EventCode": "0xa"})
        self.load("cannonlake", kept)
        result = self.pmuinfo("list", "--model", "cannonlake", "--versus", "skylake", "--format", "csv")
        changes = {row["event"]: row["change"] for row in result.csv()}
        self.assertEqual(changes["GONE"], "removed")
        self.assertEqual(self.configs("--model", "skylake", "ARITH:DIVIDER_ACTIVE"), ["0x1000114"])
        self.assertNotIn("ARITH:DIVIDER_ACTIVE", changes)
        self.assertRegex(result.stderr, r"left out \d+ names that only libpfm has")

    def test_versus_warns_of_a_pmu_that_only_one_table_has(self):
        self.bare_models()
        kept = {"EventName": "KEPT", "EventCode": "0x9"}
        self.load("old", kept, {"EventName": "FABRIC", "EventCode": "0xa", "Unit": "fabric"})
        self.load("new", kept)
        self.assertRegex(self.pmuinfo("list", "--model", "new", "--versus", "old").stderr,
                         r"tables of new have nothing for \w*fabric, .* shown as removed")

    def test_versus_fits_a_terminal_and_warns_inside_the_pager(self):
        self.bare_models()
        self.load("old", *({"EventName": f"{'LONG_' * 14}{i}", "EventCode": hex(16 + i),
                            "BriefDescription": "Some words " * 5} for i in range(30)))
        support.on_terminal(self, support.PMUINFO, "list", "--model", "new", "--versus", "old",
                            width=80, env={"PMUINFO_PAGER": "cat >paged"})
        lines = (self.dir / "paged").read_text().splitlines()
        self.assertIn("only a few events of new are known", lines[0])
        self.assertLessEqual(max(map(len, lines)), 80)

    def test_the_lists_of_models_and_imports_fit_a_terminal(self):
        models = [f"cpu{i}" for i in range(7)]
        self.write("arch/riscv/mapfile.csv", "Id,Version,Filename,EventType\n" + "".join(
            f"0x9-0x9-0x{i},v1,{name},core\n" for i, name in enumerate(models)))
        for name in models:
            self.write(f"arch/riscv/{name}/t.json", '[{"EventName": "E", "EventCode": "0x9"}]')
        self.pmuinfo("import", "arch")
        self.assertIn("7 models", self.pmuinfo("import", "--list").stdout)
        [row] = self.pmuinfo("import", "--list", "--format", "csv").csv()
        self.assertEqual(row["models"].split(), models)
        self.load("icelake", {"EventName": "IMPORTED", "EventCode": "0x9"})
        for words in ("import", "--list"), ("list", "--models", "--no-pager"):
            shown = support.on_terminal(self, support.PMUINFO, *words, width=80)
            self.assertLessEqual(max(map(len, shown.splitlines())), 80, shown)

    def test_show_names_the_owner_and_the_event_behind_the_same_portable_name(self):
        text = self.pmuinfo("show", "--model", "zen5", "L2_RQSTS.MISS", status=2).stdout
        self.assertRegex(text, r"Event of +Intel's ")
        self.assertRegex(text, r"Nearest +l2-misses, which here is l2_cache_req_stat.ic_dc_miss_in_l2")
        self.assertRegex(text, r"Counts there .*prefetches\n +Counts here .*not L2's own prefetches")

    def test_show_suggests_an_update_only_for_the_vendors_own_event(self):
        self.load("icelake", {"EventName": "QQQQQQ.ZZZZZZ", "EventCode": "0x9"})
        self.assertIn("update", self.error("show", "--model", "haswell", "QQQQQQ.ZZZZZZ"))
        self.assertNotIn("update", self.error("show", "--model", "zen5", "QQQQQQ.ZZZZZZ"))

    def test_show_says_that_it_looked_for_a_metric_too(self):
        self.assertIn("this CPU has no such metric", self.error("show", "--model", "haswell", "flops"))

    def test_show_falls_back_on_the_words(self):
        self.bare_models()
        text = self.pmuinfo("show", "--model", "new", "GONE_WALKS", status=2).stdout
        self.assertRegex(text, r"Event of +old\n +Nearest +FRESH_WALKS, by the words")
        self.assertIn("no known event", self.pmuinfo("show", "--model", "bare", "MOVED", status=2).stdout)
        self.assertEqual(self.pmuinfo("show", "--model", "new", "NOBODYS", status=2).stdout, "")
