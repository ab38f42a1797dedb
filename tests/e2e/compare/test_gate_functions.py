"""A simulated gate that fails names the functions that changed."""

import re

import browser
import support

# Each run adds a byte to the file "runs". A pass of a loop is one branch.
PROGRAM = r"""
#include <fcntl.h>
#include <unistd.h>
#define LOOP(name) __attribute__((noipa)) void name(long n) { do __asm__ volatile(""); while (--n); }
LOOP(steady) LOOP(grows) LOOP(shrinks)
__attribute__((noipa)) void quiet(void) { grows(1000); __asm__ volatile(""); }
__attribute__((noipa)) void busy(long n) { grows(n); __asm__ volatile(""); }
int main(void)
{
	int fd = open("runs", O_WRONLY | O_CREAT | O_APPEND, 0600);
	long earlier = lseek(fd, 0, SEEK_END);

	steady(500000);
	quiet();
	busy(GROWS + DRIFT * earlier);
	shrinks(SHRINKS);
	return write(fd, "x", 1) != 1 || earlier >= LAST_RUN;
}
"""
GATE = "-e", "branches", "--fail-if", "branches>2%"


class Gate(support.TestCase):
    def setUp(self):
        support.need_simulator()
        support.need_analyze()

    def build(self, *flags, drift=0, last_run=99):
        self.write("p.c", PROGRAM)
        for name, grows, shrinks in ("old", 100000, 50000), ("new", 300000, 20000):
            self.command(support.need_program("cc"), "-O1", "-g", "-static", *flags, f"-DGROWS={grows}",
                         f"-DSHRINKS={shrinks}", f"-DDRIFT={drift}", f"-DLAST_RUN={last_run}",
                         "-o", name, "p.c")

    def compare(self, *args, status=1):
        self.write("runs", "")
        return self.pmuinfo("compare", *GATE, *args, status=status)

    def functions(self, text):
        """By name: before, after, change and callers. The rows must add up to the total."""
        found = re.findall(r"^  (\S.*?) +(-?[\d,]+) +(-?[\d,]+) +([-+]?[\d,]+) +\S+% *(.*)$", text, re.M)
        rows = {name: [*(int(n.replace(",", "")) for n in numbers), callers]
                for name, *numbers, callers in found}
        for column in range(3):
            self.assertEqual(sum(row[column] for row in rows.values()), 2 * rows["total"][column])
        return rows

    def test_every_format_names_them_after_one_more_run_of_each(self):
        self.build()
        done = self.compare("--simulate", "./old", "./old", "./new", "-o", "c.txt", "-o", "c.md",
                            "-o", "c.html", "-o", "c.csv")
        self.assertEqual(self.read("runs"), "xxx" + "xx")
        self.assertEqual(re.findall("running (.) once more", done.stderr), ["A", "C"])
        rows = self.functions(self.read("c.txt"))
        self.assertEqual(list(rows), ["grows", "shrinks", "[other functions]", "total"])
        self.assertEqual((rows["grows"][2:], rows["shrinks"][2]), ([200000, "busy < main"], -30000))
        self.assertRegex(self.read("c.md"), r"\| grows +\|.*\| +\+200,000 \|")
        self.assertNotIn("interval", self.read("c.md") + self.read("c.txt").lower())

        # With only CSV nothing is profiled, and the numbers are the same.
        plain = self.compare("--simulate", "./old", "./old", "./new", "--format", "csv").csv()
        self.assertEqual(self.read("runs"), "xxx")
        self.assertEqual(plain, support.parse_csv(self.read("c.csv")))
        self.assertEqual([int(plain[i]["value"]) for i in (0, 2)], rows["total"][:2])

        tab = browser.open_page(self, self.dir / "c.html")
        tab.screenshot("gate")
        self.assertEqual(tab.texts(".functions td:first-child"), list(rows))
        self.assertNotIn("interval", tab.text("main"))
        tab.use_phone()
        tab.screenshot("gate-phone")
        self.assertEqual(tab.cut_off(), [])

    def test_callers_in_the_standard_library_are_passed_over(self):
        self.write("p.c", """#include <stdlib.h>
            int order(const void *a, const void *b) { for (int i = 0; i < N; i++); return 0; }
            void __sorter_MOD_run(void) { int pair[2] = { 0 }; qsort(pair, 2, sizeof(int), order); }
            int main(void) { __sorter_MOD_run(); }""")
        for name, passes in ("old", 1000), ("new", 100000):
            self.command(support.need_program("cc"), "-g", f"-DN={passes}", "-o", name, "p.c")
        rows = self.functions(self.compare("--simulate", "./old", "./new").stdout)
        self.assertEqual(rows["order"][2:], [99000, "__sorter_MOD_run < main"])

    def test_a_passing_gate_runs_each_command_once(self):
        self.build()
        done = self.compare("--simulate", "./new", "./old", status=0)
        self.assertEqual((self.read("runs"), done.stderr), ("xx", ""))
        self.assertNotIn("grows", done.stdout)

    def test_a_forbidden_fall_lists_what_fell_first(self):
        self.build()
        rows = self.functions(self.compare("--simulate", "--fail-if", "branches<-2%", "./new", "./old").stdout)
        self.assertEqual([(name, rows[name][2]) for name in list(rows)[:2]],
                         [("grows", -200000), ("shrinks", 30000)])

    def test_work_that_varies_has_a_row_of_its_own(self):
        self.build(drift=1000)
        rows = self.functions(self.compare("--simulate", "./old", "./new").stdout)
        self.assertEqual(rows["[variation between runs]"][:3], [-2000, -2000, 0])

    def test_stripped_programs_of_different_names_are_paired(self):
        self.build("-s")
        rows = self.functions(self.compare("--simulate", "./old", "./new").stdout)
        self.assertEqual(rows["[code without symbols]"][2], 170000)

    def test_the_gate_stands_if_the_next_run_fails(self):
        self.build(last_run=2)
        done = self.compare("--simulate", "./old", "./new")
        self.assertIn("'./old' exited with status 1", done.stderr)
        self.assertIn("the functions are not named: the run for A's profile failed", done.stdout)
        self.assertIn("Gate branches>2% failed", done.stdout)

    def test_the_profiled_runs_are_prepared_and_cleaned_up(self):
        self.build(drift=1000)
        done = self.compare("--simulate", "--prepare", ": >runs; echo prepare >>log",
                            "--cleanup", "echo cleanup >>log", "./old", "./new")
        rows = self.functions(done.stdout)
        self.assertEqual((rows["grows"][2], "[variation between runs]" in rows), (200000, False))
        self.assertEqual(self.read("log").split(), ["prepare"] * 2 + ["cleanup"] * 2 + ["prepare", "cleanup"] * 2)

    def test_functions_are_named_beside_the_region_of_one(self):
        self.build()
        done = self.compare("--simulate", "--function", "busy", "--fail-if", "branches in busy>2%", "./old", "./new")
        self.assertIn("Gate branches in busy>2% failed", done.stdout)
        self.assertEqual(self.functions(done.stdout)["grows"][2], 200000)

    def test_saved_results_use_the_profiles_beside_them(self):
        self.build()
        for name in "old", "new":
            self.pmuinfo("stat", "--simulate", "-e", "branches", "-o", f"{name}.csv",
                         "-o", f"{name}.pb.gz", "--", f"./{name}")

        def compare():
            return self.pmuinfo("compare", "--results", *GATE[2:], "old.csv", "new.csv", status=1).stdout

        self.assertEqual(self.functions(compare())["grows"][2], 200000)
        self.assertEqual(self.read("runs"), "xx")
        (self.dir / "new.pb.gz").write_bytes((self.dir / "old.pb.gz").read_bytes())
        self.assertIn("'new.pb.gz' does not have the branches of a run in 'new.csv'", compare())
        (self.dir / "old.pb.gz").unlink()
        self.assertNotIn("function", compare())
