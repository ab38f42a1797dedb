"""pmuinfo import, on small tables in each vendor's form."""

import json
import resource
import shutil
import signal

import support
from support import PMUINFO

LINUX_MAP = """Family-model,Version,Filename,EventType
GenuineIntel-6-55-[01234],v1.35,skylakex,core
GenuineIntel-6-(3D|47),v29,broadwell,core
AuthenticAMD-26-([12467][[:xdigit:]]|[[:xdigit:]]),v1,amdzen5,core
"""
ARM_MAP = """# Format:
#\tMIDR,Version,JSON/file/pathname,Type
#Family-model,Version,Filename,EventType
0x00000000410fd490,v1,arm/neoverse-n2-v2,core
0x00000000410fd4f0,v1,arm/neoverse-n2-v2,core
"""
INTEL_MAP = """Family-model,Version,Filename,EventType,Core Type,Native Model ID,Core Role Name
GenuineIntel-6-97,V1.40,/ADL/events/small_core.json,hybridcore,0x20,0x000001,Atom
GenuineIntel-6-97,V1.40,/ADL/events/large_core.json,hybridcore,0x40,0x000001,Core
GenuineIntel-19-7,V0.9,/FUT/events/futurelake_core.json,core,,,
"""


def event(name="MY.EVENT", code="0x24", **members):
    return {"EventName": name, "EventCode": code, **members}


def table(*entries):
    """One entry on each line, from line 2."""
    return "[\n" + ",\n".join(json.dumps(entry, ensure_ascii=False) for entry in entries) + "\n]\n"


def intel_table(*entries, key="Events"):
    return json.dumps({"Header": {"Version": "1.23"}, key: entries})


class ImportCase(support.TestCase):
    def run_import(self, *args, **options):
        return self.pmuinfo("import", "--format", "csv", *args, **options)

    def models(self, *args):
        return {row["model"]: int(row["events"]) for row in self.run_import(*args).csv()}

    def stored(self, model, kind="events"):
        [path] = self.dir.glob(f"db/imports/*/{kind}/{model}.csv")
        return support.parse_csv(path.read_text())

    def convert(self, model, *entries):
        self.write("t.json", table(*entries))
        self.run_import("--strict", "--name", "t", "--model", model, "t.json")
        return self.stored(model)

    def catalog(self):
        return {path: path.is_file() and path.read_bytes() for path in self.dir.glob("db/**/*")}


class Encodings(ImportCase):
    def test_members_become_perfs_terms(self):
        cases = [
            (event(UMask="0x3F"), "event=0x24,umask=0x3f"),
            (event(code="0xB7, 0xBB", UMask="0x01,0x02", MSRIndex="0x1a6, 0x1a7",
                   MSRValue="0x3FBC000491"), "event=0xb7,umask=0x1,offcore_rsp=0x3fbc000491"),
            (event(code="0xcd", MSRIndex="0x3F6", MSRValue="0x80"), "event=0xcd,ldlat=0x80"),
            (event(code="0xc6", MSRIndex="0x3F7", MSRValue="0x11"), "event=0xc6,frontend=0x11"),
            (event(CounterMask="16", Invert="1", EdgeDetect=1, AnyThread="0", MSRIndex="0x00"),
             "event=0x24,cmask=0x10,inv=1,edge=1"),
            (event("INST_RETIRED.ANY", "0x00", UMask="0x01", Counter="Fixed counter 0"),
             "event=0xc0"),
            ({"EventName": "CPU_CLK_UNHALTED.THREAD", "UMask": "0x2"}, "event=0x3c"),
            (event("CPU_CLK_UNHALTED.REF", "0xA", Counter="Fixed counter 3"),
             "event=0x0,umask=0x3"),
            (event(UMask="0x01", UMaskExt="0x02"), "event=0x24,umask=0x201"),
            (event(Unit="IIO", UMask="0x7001004", PortMask="0x01", FCMask="0x07"),
             "event=0x24,umask=0x4,ch_mask=1,fc_mask=7"),
            (event(Unit="CHA", Filter="Filter1", FILTER_VALUE="0x40433"),
             "event=0x24,config1=0x4043300000000"),
            (event(Unit="UBOX", Counter="FIXED", UMask="0x1"), "event=0xff"),
            (event("UNC_IIO_BANDWIDTH_IN.PART3_FREERUN", Unit="IIO", CounterType="FREERUN"),
             "event=0xff,umask=0x23"),
        ]
        entries = [entry | {"EventName": f"E{i}"} if entry["EventName"] == "MY.EVENT" else entry
                   for i, (entry, _) in enumerate(cases)]
        self.assertEqual([row["terms"] for row in self.convert("clearwaterforest", *entries)],
                         [terms for _, terms in cases])

    def test_units_become_the_kernels_pmus(self):
        units = {"L3PMC": "amd_l3", "DFPMC": "amd_df", "UMCPMC": "amd_umc", "iMC": "uncore_imc",
                 "UPI LL": "uncore_upi", "CBO": "uncore_cbox"}
        rows = self.convert("zen5", *(event(Unit=unit) for unit in units))
        self.assertEqual([row["pmu"] for row in rows], list(units.values()))

    def test_constraints_and_origin_are_kept(self):
        [row] = self.convert("skylake", event(
            Counter="0,2,3", TakenAlone="1", PEBS="2", Deprecated="1", Errata="SKL091",
            SampleAfterValue="100003", ScaleUnit="64Bytes", BriefDescription="=one\n\tline\x1b"))
        self.assertEqual(
            [row[key] for key in "counters flags period scale unit note source origin".split()],
            ["0 2 3", "alone precise precise-only deprecated", "100003", "64", "Bytes",
             "Errata: SKL091", "linux", "t.json"])
        [path] = self.dir.glob("db/imports/*/events/skylake.csv")
        self.assertIn(",'=one line,", path.read_text())

    def test_a_metric_keeps_its_groups_threshold_and_unit(self):
        self.write("t.json", table({
            "MetricName": "m", "MetricExpr": "a / b", "MetricGroup": "X;Y", "ScaleUnit": "100%",
            "MetricThreshold": "m > 0.2", "MetricConstraint": "NO_GROUP_EVENTS_NMI",
            "Unit": "cpu_atom"}))
        self.run_import("--model", "alderlake", "t.json")
        [row] = self.stored("alderlake", "metrics")
        self.assertEqual(
            [row[key] for key in "pmu formula scale unit groups threshold grouping".split()],
            ["cpu_atom", "a / b", "100", "%", "X;Y", "m > 0.2", "unless-watchdog"])

    def test_intels_formulas_are_rewritten_for_perf(self):
        self.write("skylake_metrics.json", intel_table({
            "MetricName": "M", "UnitOfMeasure": "percent", "Formula": "a / ab if smt_on > = 1 else b",
            "Events": [{"Name": "UOPS_ISSUED.ANY:c1:i1", "Alias": "a"},
                       {"Name": "INST_RETIRED.ANY_P:SUP", "Alias": "ab"},
                       {"Name": "PERF_METRICS.RETIRING", "Alias": "b"}],
            "Constants": [{"Name": "HYPERTHREADING_ON", "Alias": "smt_on"}],
            "Threshold": {"Formula": "a > 10",
                          "ThresholdMetrics": [{"Alias": "a", "Value": "metric_TMA_..M(%)"}]},
        }, key="Metrics"))
        self.run_import("skylake_metrics.json")
        [row] = self.stored("skylake", "metrics")
        self.assertEqual(row["formula"], r"cpu@UOPS_ISSUED.ANY\,cmask\=0x1\,inv\=0x1@ / "
                         r"INST_RETIRED.ANY_P:k if #SMT_on >= 1 else topdown\-retiring")
        self.assertEqual((row["threshold"], row["unit"], row["version"]), ("M > 10", "%", "1.23"))

    def test_arms_entries_without_a_name_or_a_code(self):
        self.write("core.json", json.dumps({"events": [
            {"code": 3, "name": "A", "description": "**Title** This event counts. More"},
            {"code": 193}, {"name": "B"}, {"description": "?"}], "cpuid": "0x41d0c"}))
        result = self.run_import("core.json")
        self.assertIn("cannot encode 'B': Arm's table gives it no code", result.stderr)
        self.assertIn("neither a name nor a code", result.stderr)
        self.assertEqual([(row["name"], row["terms"], row["flags"], row["description"])
                          for row in self.stored("neoverse-n1")],
                         [("A", "event=0x3", "", "Title"), ("EVENT_0x00C1", "event=0xc1", "", ""),
                          ("B", "", "unusable", "")])


class Models(ImportCase):
    def setUp(self):
        self.write("tree/x86/mapfile.csv", LINUX_MAP)
        self.write("tree/x86/skylakex/cache.json", table(event()))
        self.write("tree/x86/amdzen5/cache.json", table(event("a"), event("b")))
        self.write("tree/x86/amdzen5/metricgroups.json", '{"Mem": "Memory"}')
        self.write("tree/arm64/mapfile.csv", ARM_MAP)
        self.write("tree/arm64/common-and-microarch.json", table(event("L2D_CACHE", "0x16")))
        self.write("tree/arm64/arm/neoverse-n2-v2/l2.json", table({"ArchStdEvent": "l2d_cache"}))

    def test_a_partial_tree(self):
        self.assertEqual(self.models("--strict", "tree"),
                         {"skylake-x": 1, "zen5": 2, "neoverse-n2": 1, "neoverse-v2": 1})
        self.assertEqual(self.stored("skylake-x")[0]["version"], "v1.35")

    def test_a_folder_or_a_file_finds_the_map_above_it(self):
        self.assertEqual(self.models("tree/x86/amdzen5/"), {"zen5": 2})
        self.models("tree/arm64/arm/neoverse-n2-v2/l2.json")
        self.assertEqual(self.stored("neoverse-v2")[0]["terms"], "event=0x16")

    def test_model_picks_from_a_tree_but_never_relabels(self):
        self.assertEqual(self.models("--model", "AuthenticAMD-26-2-1", "tree"), {"zen5": 2})
        result = self.run_import("--model", "zen4", "tree/x86/amdzen5", status=2)
        self.assertIn("no table for zen4", result.stderr)

    def test_model_adopts_no_table_that_is_of_no_cpu(self):
        self.write("tree/arch/test/test_soc/cpu/branch.json", table(event()))
        self.write("tree/arch/common/common/tool.json", table(event()))
        self.write("tree/common_armv8.json", '{"events": [{"name": "A", "code": 1}]}')
        result = self.run_import("--model", "icx", "tree", status=2)
        self.assertIn("no table for icelake-x", result.stderr)
        self.assertEqual(self.models("--model", "neoverse-n1", "tree/common_armv8.json"),
                         {"neoverse-n1": 1})

    def test_a_lone_file_needs_a_model(self):
        self.write("cache.json", table(event()))
        self.assertIn("--model", self.run_import("cache.json", status=2).stderr)
        self.assertIn("'zen5'", self.run_import("--model", "zen55", "cache.json", status=2).stderr)
        self.assertIn("--pmu", self.run_import("--model", "adl", "cache.json", status=2).stderr)
        self.assertFalse((self.dir / "db").exists())
        self.run_import("--model", "adl", "--pmu", "cpu_atom", "cache.json")
        self.assertEqual(self.stored("alderlake")[0]["pmu"], "cpu_atom")

    def test_a_renamed_folder_is_known_by_its_ids(self):
        self.write("mine/mapfile.csv", "GenuineIntel-6-(4E|3C),1,old,core\n")
        self.write("mine/old/a.json", table(event()))
        self.assertEqual(self.models("mine"), {"haswell": 1, "skylake": 1})

    def test_intels_map_names_core_types_and_new_cpus(self):
        self.write("perfmon/mapfile.csv", INTEL_MAP)
        for name in "ADL/events/small", "ADL/events/large", "FUT/events/futurelake":
            self.write(f"perfmon/{name}_core.json", intel_table(event()))
        self.write("perfmon/scripts/broken.json", "{")
        self.assertEqual(self.models("perfmon"), {"alderlake": 2, "futurelake": 1})
        self.assertEqual([row["pmu"] for row in self.stored("alderlake")], ["cpu_core", "cpu_atom"])

    def test_a_new_model_outlives_the_import_that_brought_it(self):
        self.write("a.json", table(event("a")))
        self.write("b.json", table(event("b", "0x120", UMask="0x1")))
        self.run_import("--model", "AuthenticAMD-27-1", "a.json")
        self.run_import("--model", "AuthenticAMD-27-1-0", "b.json")
        self.pmuinfo("import", "--remove", "a")
        [row] = self.pmuinfo("encode", "--format=csv", "--model", "AuthenticAMD-27-1-2", "b").csv()
        self.assertEqual(row["config"], "0x100000120")

    def test_files_saved_on_windows_or_by_a_spreadsheet(self):
        self.run_import("tree")
        clean = self.catalog()
        originals = {path: path.read_text() for path in self.dir.glob("tree/**/*.*")}

        def spreadsheet(text):
            rows = [(line.split(",") + [""] * 3)[:4] for line in text.splitlines()]
            return "".join(";".join(f'"{cell}"' for cell in row) + "\n;;;\n" for row in rows)

        for encoding, edit in ("utf-8-sig", str), ("utf-16", str), ("utf-8", spreadsheet):
            for path, text in originals.items():
                text = edit(text) if path.suffix == ".csv" else text
                path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
            self.run_import("--strict", "tree")
            self.assertEqual(self.catalog(), clean)

    def test_a_circle_of_links_ends(self):
        (self.dir / "tree/x86/amdzen5/up").symlink_to("../..")
        self.assertEqual(self.models("tree")["zen5"], 2)


class SystemOnChip(ImportCase):
    HERE = "--sysroot", "root", "--format", "csv"

    def add_pmus(self, *names):
        shutil.copytree(support.BUILD / "tests/fake/machines/emulated-n1", self.dir / "root",
                        symlinks=True)
        for number, name in enumerate(names, 40):
            for file, text in {"type": number, "cpumask": 0, "format/event": "config:0-7"}.items():
                self.write(f"root/sys/bus/event_source/devices/{name}/{file}", f"{text}\n")

    def test_events_and_metrics_are_those_of_the_pmus_identifier(self):
        self.write("t.json", table(*(
            entry | {"Unit": "imx8_ddr", "Compat": compat}
            for compat, code, width in [("chip1|chip3", "0x11", 16), ("chip2", "0x22", 32)]
            for entry in (event("ddr.reads", code),
                          {"MetricName": "ddr_bytes", "MetricExpr": f"ddr.reads * {width}"}))))
        self.run_import("--strict", "--model", "neoverse-n1", "t.json")
        self.add_pmus("imx8_ddr0")
        identifier = "root/sys/bus/event_source/devices/imx8_ddr0/identifier"

        for chip, config, width in ("chip2", "0x22", 32), ("chip3", "0x11", 16):
            self.write(identifier, chip + "\n")
            [row] = self.pmuinfo("encode", *self.HERE, "ddr.reads").csv()
            self.assertEqual(row["config"], config)
            [row] = self.pmuinfo("show", *self.HERE, "ddr_bytes").csv()
            self.assertEqual(row["formula"], f"ddr.reads * {width}")
        self.write(identifier, "chip22\n")
        for name in "ddr.reads", "ddr_bytes":
            self.assertIn(name, self.error("show", *self.HERE, name))

    def test_one_of_several_devices_is_never_taken_for_all(self):
        self.write("t.json", table(event("flux_wr", "0x5", Unit="hisi_sccl,ddrc")))
        self.run_import("--strict", "--model", "neoverse-n1", "t.json")
        self.add_pmus("hisi_sccl1_ddrc0", "hisi_sccl1_hha2", "hisi_sccl3_ddrc0_0",
                      "hisi_sccl3_ddrc0_1")
        self.assertIn("hisi_sccl1_ddrc0/flux_wr/", self.error("encode", *self.HERE, "flux_wr"))
        rows = self.pmuinfo("encode", *self.HERE, "hisi_sccl3_ddrc0/flux_wr/").csv()
        self.assertEqual([(row["type"], row["config"]) for row in rows],
                         [("42", "0x5"), ("43", "0x5")])
        self.error("encode", *self.HERE, "hisi_sccl1_hha2/flux_wr/")


class Catalog(ImportCase):
    def setUp(self):
        self.write("amdzen5/a.json", table(event("a")))
        self.run_import("amdzen5")
        self.before = self.catalog()

    def imports(self):
        return [(row["import"], row["events"]) for row in self.run_import("--list").csv()]

    def assert_refused(self, content, *causes, name="amdzen5/b.json"):
        path = self.write(name, content)
        result = self.run_import("amdzen5", status=2)
        for cause in causes:
            self.assertIn(cause, result.stderr)
        self.assertEqual(self.catalog(), self.before)
        path.unlink()

    def test_importing_again_changes_nothing_or_replaces(self):
        self.run_import("./amdzen5/")
        self.assertEqual(self.catalog(), self.before)
        self.write("amdzen5/a.json", table(event("b"), event("c")))
        self.run_import("amdzen5")
        self.assertEqual([row["name"] for row in self.stored("zen5")], ["b", "c"])
        self.assertEqual(self.imports(), [("amdzen5", "2")])

    def test_an_import_whose_files_are_gone_is_an_error_until_mended(self):
        lookup = "encode", "--model", "zen5", "ex_ret_brn"
        for remedy in ["amdzen5"], ["--repair"], ["--remove", "amdzen5"]:
            shutil.rmtree(self.dir / "db/imports")
            self.assertRegex(self.error(*lookup), r"(?s)import 'amdzen5'.*--repair")
            self.assertIn("import 'amdzen5'", self.run_import("--list").stderr)
            self.pmuinfo("import", *remedy)
            self.pmuinfo(*lookup)

    def test_removal_by_name_or_path(self):
        self.write("other/amdzen5/a.json", table(event()))
        self.run_import("other/amdzen5")
        self.assertEqual(self.imports(), [("amdzen5", "1"), ("amdzen5-2", "1")])
        result = self.pmuinfo("import", "--remove", "amdzen5", "amdzen", status=2)
        self.assertIn("no import 'amdzen'", result.stderr)
        self.pmuinfo("import", "--remove", "other/amdzen5")
        self.assertEqual(self.catalog(), self.before)
        self.pmuinfo("import", "--remove", "amdzen5")
        self.assertEqual((self.imports(), list(self.dir.glob("db/imports/*"))), ([], []))

    def test_each_unusable_entry_is_reported_and_the_rest_kept(self):
        self.write("amdzen5/b.json", table(
            event("bad", "zz"), {"EventCode": "1"}, {"EventName": "bare"}, 7, event("a", "0x25"),
            {"ArchStdEvent": "X"}, event("b/c"), event("wide", UMask="0x100"),
            event("msr", MSRIndex="0x123"), event("long", BriefDescription="x" * 70000),
            {"MetricName": "m"}, event("nil", ScaleUnit="0MB"),
            {"EventName": "typo", "EvntCode": "0x24", "UMask": "0x3f"}, event("slip", Counter_Msk="1"),
            event("good", EventNote="beside EventCode", Offcore="0")))
        self.run_import("--strict", "amdzen5", status=2)
        self.run_import("--dry-run", "amdzen5")
        self.assertEqual(self.catalog(), self.before)
        lines = self.run_import("amdzen5").stderr.splitlines()
        causes = ["'zz' is not a number", "neither EventName", "no EventCode", "not an object",
                  "a.json:2 defines it differently", "no common file", "an event's name",
                  "does not fit", "MSR 0x123", "64 KiB", "no MetricExpr", "every value 0",
                  "did you mean EventCode?", "did you mean CounterMask?"]
        self.assertEqual(len(lines), len(causes))
        for number, cause in enumerate(causes, 2):
            self.assertTrue(any(f"b.json:{number}: " in line and cause in line for line in lines),
                            (cause, lines))
        self.assertEqual({row["name"]: row["flags"] for row in self.stored("zen5")},
                         {"a": "", "wide": "unusable", "msr": "unusable", "good": ""})

    def test_a_formula_with_too_many_aliases_is_reported(self):
        events = [{"Name": "A.B", "Alias": f"a{n}"} for n in range(1025)]
        self.write("amdzen5/b.json", json.dumps(
            {"Metrics": [{"MetricName": "m", "Formula": "a1024", "Events": events}]}))
        self.assertIn("more than 1024 aliases",
                      self.run_import("--model", "zen5", "amdzen5").stderr)

    def test_a_table_cut_anywhere_is_refused(self):
        text = table(event("b"), event("c"))
        for length in range(0, len(text) - 1, 7):
            self.assert_refused(text[:length], "amdzen5/b.json:")

    def test_malformed_files(self):
        self.assert_refused('[\n{"EventName": "b"},\n{"EventName" "c"}]', "b.json:3")
        self.assert_refused(b'[\n{"EventName": "\xff"}]', "b.json:2")
        self.assert_refused("[]\nmore", "b.json:2")
        self.assert_refused("<html>404</html>", "b.json:1")
        self.assert_refused(LINUX_MAP + "Genuine(,1,x\n", "mapfile.csv:5", "not a pattern",
                            name="mapfile.csv")
        for pattern in "a" + "+" * 40, "(a{99}){99}", ".{30000}":
            self.assert_refused(f"{LINUX_MAP}{pattern},1,x\n", "not a pattern", name="mapfile.csv")
        self.assert_refused(ARM_MAP + "0x410f", "mapfile.csv:6", name="mapfile.csv")

    def test_huge_files(self):
        self.assert_refused("[" * 100000, "b.json:1", "64")
        self.assert_refused(table(event(BriefDescription="x" * (17 << 20))), "b.json:2", "16 MiB")
        self.assert_refused("Family-model,Version,Filename\n" + "a,1,b\n" * 10001,
                            "mapfile.csv:10002", "10000 rows", name="mapfile.csv")
        with open(self.dir / "amdzen5/b.json", "wb") as sparse:
            sparse.truncate(1 << 32)
        self.assertIn("64 MiB", self.run_import("amdzen5", status=2).stderr)

    def test_one_bad_path_undoes_the_others(self):
        self.write("amdzen4/a.json", table(event()))
        self.assertIn("missing", self.run_import("amdzen4", "missing", status=2).stderr)
        self.assertEqual(self.catalog(), self.before)

    def test_a_failed_write_leaves_the_catalog(self):
        def limit_file_size():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        self.write("amdzen5/a.json", table(*(event(f"e{i}") for i in range(100))))
        result = self.run_import("amdzen5", status=2, preexec_fn=limit_file_size)
        self.assertIn("File too large", result.stderr)
        self.assertEqual(self.catalog(), self.before)

    def test_imports_at_the_same_time_all_arrive(self):
        started = [self.start(PMUINFO, "import", "--name", f"n{i}", "amdzen5") for i in range(6)]
        for process in started:
            self.finish(process)
        self.assertEqual(len(self.imports()), 7)
        self.assertEqual(len(list(self.dir.glob("db/imports/*/events/zen5.csv"))), 7)

    def test_the_catalogs_default_places(self):
        self.run_import("amdzen5", env={"PMUINFO_DB": None})
        self.run_import("amdzen5", env={"PMUINFO_DB": None, "XDG_DATA_HOME": self.dir / "xdg"})
        for folder in ".local/share", "xdg":
            self.assertTrue((self.dir / folder / "pmuinfo/imports.csv").exists())
