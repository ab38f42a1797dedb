"""pmuinfo export, with compilers, import and Chromium as its readers."""

import json

import browser
import support

COLUMNS = ("model,pmu,event,umask,code,umask_code,modifiers,type,config,config1,config2,perf,"
           "countable,source,description,note,version,coverage")
HOSTILE = '=</script><img src=x onerror=alert(1)> */ "??/ \\ é\t%s'
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror"]


def codes(rows):
    # Linux's name for libpfm's OFFCORE_RESPONSE_0 has no number, and import follows it.
    return {(row["pmu"], row["event"].upper().replace("RESPONSE_0", "RESPONSE"), row["umask"].upper()):
            (row["config"], row["config1"], row["config2"]) for row in rows if row["config"]}


class ExportTest(support.TestCase):
    def export(self, *args, **options):
        return self.pmuinfo("export", *args, **options)

    def add_hostile_event(self):
        quoted = HOSTILE.replace('"', '""')
        self.write("db/events.csv",
                   f'name,models,terms,description\nhostile,zen5,event=0x76,"\'{quoted}"\n')

    def need_x86_libpfm(self):
        rows = self.export("--model", "skylake", "l2_rqsts").csv()
        support.need(any(row["source"] == "libpfm" for row in rows), "needs libpfm's x86 tables")


class Tables(ExportTest):
    def test_csv_has_the_encodings(self):
        result = self.export("--model", "skylake", "l2_rqsts")
        self.assertEqual(result.stdout.splitlines()[0], COLUMNS)
        self.assertEqual([(row["config"], row["perf"]) for row in result.csv()
                          if (row["event"], row["umask"]) == ("L2_RQSTS", "MISS")],
                         [("0x3f24", "r3f24")])

    def test_all_models_explain_what_has_no_encoding(self):
        self.need_x86_libpfm()
        result = self.export("--all-models")
        rows = result.csv()
        self.assertGreaterEqual(len({(row["pmu"], row["event"]) for row in rows}), 18393)
        self.assertEqual([row for row in rows if not row["config"] and not row["note"]][:3], [])
        self.assertTrue(result.stdout == self.export("--all-models").stdout)

    def test_json_names_its_sources(self):
        self.export("--model", "zen5", "-o", "z.json", "ex_ret_ops")
        self.assertIn("0xc1", self.read("z.json"))
        self.assertIn("pmus", json.loads(self.read("z.json")))

    def test_no_match_keeps_the_old_file(self):
        for name in "old.csv", "old.json", "old.h", "old.html":
            self.write(name, "old")
            self.export("--model", "zen5", "-o", name, "no-such-word", status=1)
            self.assertEqual(self.read(name), "old")

    def test_a_libpfm_that_does_not_load_keeps_the_old_file(self):
        self.write("lib/libpfm.so.4", "damaged")
        old = self.write("old.csv", "old\n")
        result = self.pmuinfo("export", "--model", "skylake", "-o", old, status=2,
                              env={"LD_LIBRARY_PATH": str(self.dir / "lib")})
        self.assertIn("cannot load libpfm4", result.stderr)
        self.assertEqual(old.read_text(), "old\n")

    def test_mistakes(self):
        for args, message in [
            (["--model", "zen5", "--all-models"], "--all-models"),
            (["--all-models", "--format", "pmu-events"], "one model"),
            (["--conflicts", "--format", "c"], "--conflicts"),
            (["--format", "c", "--prefix", "1x"], "--prefix"),
            (["--prefix", "x"], "--prefix"),
            (["--format", "html", "--columns", "event"], "--columns"),
            (["--model", "zen5", "-o", "/dev/full"], "No space left"),
        ]:
            self.assertIn(message, self.export(*args, status=2).stderr)

    def test_conflicts_give_both_codes(self):
        self.export("--model", "zen5", "--conflicts", status=1)
        self.write("db/events.csv", "name,models,terms\nex_ret_ops,zen5,event=0xc2\n")
        (row,) = self.export("--model", "zen5", "--conflicts").csv()
        self.assertEqual([row[name] for name in ("event", "source", "config", "other_source",
                                                 "other_config")],
                         ["ex_ret_ops", "user", "0xc2", "pmu-db", "0xc1"])


class PmuEvents(ExportTest):
    def test_keys_are_linuxs(self):
        table = self.export("--model", "skylake", "--format", "pmu-events").json()
        entry = next(each for each in table if each["EventName"] == "CYCLE_ACTIVITY.STALLS_MEM_ANY")
        self.assertEqual((entry["EventCode"], entry["UMask"], entry["CounterMask"]),
                         ("0xa3", "0x14", "20"))

    def test_event_that_must_be_precise_stays_so(self):
        given = {"EventName": "MADE.UP", "EventCode": "0xcd", "PEBS": "2", "Deprecated": "1"}
        self.pmuinfo("import", "--model", "skylake", self.write("t.json", json.dumps([given])))
        [entry] = self.export("--model", "skylake", "--format", "pmu-events", "MADE.UP").json()
        self.assertEqual({key: entry.get(key) for key in given}, given)

    def test_a_pmu_that_no_unit_names_is_left_out(self):
        self.write("db/events.csv", "name,pmu,terms\nmade-up-a,power,event=2\n"
                                    "made-up-b,amd_l3,event=4\n")
        result = self.export("--model", "zen5", "--format", "pmu-events", "made-up")
        self.assertEqual([entry["Unit"] for entry in result.json()], ["L3PMC"])
        self.assertIn("such as power", result.stderr)

    def test_a_scale_needs_no_unit(self):
        self.write("db/events.csv", "name,terms,scale\nmade-up,event=1,64\n")
        [entry] = self.export("--model", "zen5", "--format", "pmu-events", "made-up").json()
        self.assertEqual(entry["ScaleUnit"], "64")

    def test_import_reads_back_the_same_encodings(self):
        for model in ("nehalem", "skylake-x", "sapphirerapids", "alderlake", "zen3", "zen5",
                      "neoverse-n1"):
            with self.subTest(model):
                self.env["PMUINFO_DB"] = self.dir / model
                before = self.export("--model", model).csv()
                self.export("--model", model, "--format", "pmu-events", "-o", f"{model}.json")
                self.pmuinfo("import", "--model", model, f"{model}.json")
                imported = codes(row for row in self.export("--model", model).csv()
                                 if row["source"] == "linux")
                self.assertEqual(sorted(imported.items() - codes(before).items())[:5], [])
                self.assertGreaterEqual(len(imported), len(json.loads(self.read(f"{model}.json"))))


class Header(ExportTest):
    def test_it_compiles_as_c_and_cpp_and_finds_every_name(self):
        self.add_hostile_event()
        self.export("--model", "skylake", "-o", "skylake.h", "--prefix", "skl")
        self.export("--model", "zen5", "-o", "zen5.h")
        self.write("main.c", r'''
            #include <inttypes.h>
            #include <stdio.h>
            #include "skylake.h"
            #include "zen5.h"
            #include "zen5.h"
            int main(void)
            {
                for (size_t i = 0; i < SKL_COUNT; i++)
                    if (!skl_find(skl_table[i].name))
                        return 1;
                if (skl_find("no-such") || skl_find_in("zen5", NULL, "L2_RQSTS:MISS"))
                    return 2;
                printf("%" PRIu32 " %" PRIx64 " %d %s", skl_find("l2_rqsts.miss")->type,
                       skl_find_in("skylake", "cpu", "L2_RQSTS:MISS")->config,
                       pmu_events_find("umc_cas_cmd.rd")->type == PMU_EVENTS_TYPE_IN_SYSFS,
                       pmu_events_find("hostile")->description);
                return 0;
            }
        ''')
        for compiler, language in ("cc", ["-std=c99"]), ("c++", ["-x", "c++", "-std=c++11"]):
            self.command(support.need_program(compiler), *language, *STRICT, "main.c")
            self.assertEqual(self.command("./a.out").stdout, f"4 3f24 1 {HOSTILE}")

    def test_the_example_counts_with_it(self):
        support.need_counting()
        self.export("-o", "events.h")
        self.command(support.need_program("cc"), "-Wall", "-Wextra", "-Werror", "-I.",
                     support.SOURCE / "examples/open-from-header.c")
        self.assertNear(int(self.command("./a.out", "page-faults").stdout.split()[0]), 1000, 5)


class Page(ExportTest):
    def open(self, *args, **options):
        self.export(*args, "-o", "events.html")
        return browser.open_page(self, self.dir / "events.html", **options)

    def test_typing_searches_and_a_click_gives_the_spellings(self):
        tab = self.open("--model", "skylake")
        tab.screenshot("events")
        tab.type("#search", "l2_rqsts.miss")
        self.assertRegex(tab.text("td.name"), "^L2_RQSTS.MISS$")
        tab.click("tr.event")
        self.assertIn("type=4 config=0x3f24", tab.text("tr.details"))
        tab.type("#search", "r3f24")
        self.assertEqual(set(tab.texts("td.code")), {"0x3f24"})
        self.assertEqual(tab.evaluate("location.hash"), "#q=r3f24")
        tab.type("#search", "no such thing at all")
        self.assertRegex(tab.text("#count"), "^0 of ")

    def test_a_generic_event_has_its_meaning_there_and_no_code(self):
        tab = self.open("--model", "zen5", "cache-misses")
        tab.type("#search", "cache-misses")
        self.assertEqual(tab.text("td.code"), "generic")
        self.assertIn("missed L2", tab.text(".description"))
        tab.type("#search", "0x3")
        self.assertRegex(tab.text("#count"), "^0 of ")

    def test_all_models_narrow_to_one(self):
        tab = self.open("--all-models", "l2", fragment="q=l2+miss&model=zen5", dark=True)
        self.assertEqual(set(tab.texts("td.pmu small")) - {""}, {"zen5"})
        self.assertTrue(tab.evaluate("page.isDark()"))
        tab.choose("#model", "")
        self.assertGreater(len(set(tab.texts("td.pmu small"))), 5)
        tab.click("tr.event")
        tab.screenshot("events-dark")
        tab.resize(400, 800)
        tab.screenshot("events-narrow")
        self.assertLessEqual(tab.evaluate("document.documentElement.scrollWidth"), 400)

    def test_a_plural_finds_its_singular(self):
        tab = self.open("--model", "skylake", "l2")
        tab.type("#search", "L2 misses")
        self.assertIn("L2_RQSTS.MISS", [name.replace(":", ".") for name in tab.texts("td.name")])
        self.assertIn("MISS", tab.texts("td.name mark"))
        found = tab.text("#count")
        tab.type("#search", "l2 miss")
        self.assertEqual(tab.text("#count"), found)

    def test_a_row_opens_by_keyboard_and_by_touch(self):
        tab = self.open("--model", "skylake", "l2", fragment="q=l2_rqsts.miss")
        tab.tab_to("tr.event")
        for key, n_open in (" ", 1), ("Enter", 0):
            tab.press(key)
            self.assertEqual(len(tab.texts("tr.details")), n_open)
        tab.use_phone()
        tab.touch("tr.event")
        tab.screenshot("events-phone")
        self.assertIn("config=0x3f24", tab.text("tr.details"))
        self.assertEqual(tab.cut_off(), [])

    def test_copied_becomes_copy_again(self):
        tab = self.open("--model", "zen5", "l2-misses")
        tab.evaluate("navigator.clipboard.writeText = async () => {}; 0")
        tab.click("tr.event")
        tab.evaluate("""window.labels = new Promise(done => {
            const button = document.querySelector("tr.details button"), seen = [];
            new MutationObserver(() => seen.push(button.textContent) === 2 && done(seen))
                .observe(button, {childList: true}) }); 0""")
        tab.click("tr.details button")
        self.assertEqual(tab.evaluate("labels"), ["Copied", "Copy"])

    def test_the_menu_of_models_has_only_cpus(self):
        self.need_x86_libpfm()
        tab = self.open("--all-models", "e")
        models, pmus = set(tab.texts("#model option")), set(tab.texts("#pmu option"))
        self.assertLessEqual({"zen5", "skylake"}, models)
        self.assertIn("perf", pmus)
        self.assertEqual({name for name in models if "perf" in name or "_unc" in name
                          or "rapl" in name or "x86arch" in name}, set())

    def test_the_focused_row_is_not_under_the_toolbar(self):
        for width in 1280, 400:
            tab = self.open("--model", "zen5", width=width)
            tab.call("Emulation.setFocusEmulationEnabled", enabled=True)
            tab.press("Tab")
            self.assertGreaterEqual(tab.evaluate("""{
                const row = document.querySelectorAll("tr.event")[10];
                scrollBy(0, row.getBoundingClientRect().top);
                row.focus();
                row.getBoundingClientRect().top
                    - document.querySelector(".toolbar").getBoundingClientRect().bottom }"""), 0)

    def test_text_stays_text(self):
        self.add_hostile_event()
        tab = self.open("--model", "zen5", "=</script><img")
        self.assertEqual(tab.evaluate("document.querySelector('.description').textContent"), HOSTILE)
        self.assertIn("<img", tab.text("h1"))
        self.assertEqual(tab.texts("img"), [])
