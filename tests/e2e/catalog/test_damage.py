"""A damaged catalog is noticed and repaired, and the installed layer lies under the user's."""

import json
import shutil

import support

STORED = support.SOURCE / "tests/stored/catalog-1"
# libpfm and pmu-db have this event too, as 0x3f24.
EVENT = "L2_RQSTS.MISS"


class CatalogCase(support.TestCase):
    def add(self, name, code, model="skylake", event=EVENT, **options):
        events = [{"EventName": "FIRST", "EventCode": "0x1"}, {"EventName": event, "EventCode": code}]
        self.write(f"{name}.json", json.dumps(events))
        self.pmuinfo("import", "--model", model, f"{name}.json", **options)

    def code(self, model="skylake", event=EVENT):
        [row] = self.pmuinfo("encode", "--format=csv", "--model", model, event).csv()
        return row["config"]

    def refusal(self, model="skylake", event=EVENT):
        return self.error("encode", "--model", model, event)

    def imports(self):
        return self.pmuinfo("import", "--list", "--format=csv").csv()

    def file(self, pattern):
        [path] = self.dir.glob(pattern)
        return path


def damages(whole):
    """Deleted, empty, cut after each line and inside each, and changed."""
    ends = [i + 1 for i, byte in enumerate(whole) if byte == ord("\n")]
    return [None, b"", b"\0" * len(whole), *(whole[:end] for end in ends[:-1]),
            *(whole[:end - 2] for end in ends)]


def damage(path, content):
    if content is None:
        path.unlink()
    else:
        path.write_bytes(content)


class Damage(CatalogCase):
    def test_a_damaged_table_is_never_replaced_by_another_source(self):
        self.add("mine", "0x77")
        path = self.file("db/imports/*/events/skylake.csv")
        whole = path.read_bytes()
        for content in *damages(whole), whole.replace(b"0x77", b"0x78"):
            damage(path, content)
            self.assertRegex(self.refusal(), r"(?s)import 'mine' .*events/skylake.csv.*--repair")
            self.pmuinfo("import", "--repair")
            self.assertEqual(self.code(), "0x77")

    def test_only_what_needs_the_damaged_file_fails(self):
        self.add("mine", "0x77")
        self.file("db/imports/*/events/skylake.csv").unlink()
        self.assertEqual(self.code("zen4", "ex_ret_brn"), "0xc2")
        self.assertIn("import 'mine'", self.error("list", "--model=skylake", "l2"))
        self.assertIn("import 'mine'", self.error("export", "--model=skylake", "-o", "t.csv"))

    def test_a_measurement_warns_that_it_cannot_name_its_model(self):
        support.need_counting()
        self.add("mine", "0x77")
        commands = [("stat", "-e", "page-faults", "-o", "c.csv", "true"),
                    ("compare", "-r", 2, "-e", "page-faults", "-o", "c.csv", "true", "true"),
                    ("record", "-e", "cpu-clock", "true")]
        self.assertNotIn("in place of its model", self.pmuinfo(*commands[0]).stderr)
        damage(self.file("db/imports.csv"), b"")
        for command in commands:
            self.assertRegex(self.pmuinfo(*command).stderr,
                             r"(?s)warning: .* id in place of its model: .*imports.csv.*--repair")

    def test_a_new_models_files(self):
        self.add("mine", "0x77", model="AuthenticAMD-99-1")
        for name in "models.csv", "pmus.csv":
            self.file(f"db/imports/*/{name}").unlink()
            self.assertRegex(self.refusal("AuthenticAMD-99-1"), f"import 'mine' .*{name}")
            self.pmuinfo("import", "--repair")
            self.assertEqual(self.code("AuthenticAMD-99-1"), "0x77")

    def test_a_damaged_manifest_loses_nothing(self):
        self.add("mine", "0x77")
        path = self.file("db/imports/*/files.csv")
        for content in damages(path.read_bytes()):
            damage(path, content)
            self.assertEqual(self.code(), "0x77")

    def test_a_damaged_list_is_made_again(self):
        self.add("older", "0x66")
        self.add("newer", "0x77")
        before, path = self.imports(), self.dir / "db/imports.csv"
        for source in self.dir.glob("*.json"):
            source.unlink()
        for content in damages(path.read_bytes()):
            damage(path, content)
            self.assertIn("import --repair", self.refusal())
            self.assertIn("import --repair", self.error("import", "--remove", "older"))
            self.pmuinfo("import", "--repair")
            self.assertEqual(self.imports(), before)
            self.assertEqual(len(list(self.dir.glob("db/imports/*"))), 2)

    def test_one_wrong_row_of_the_list_loses_neither_an_import_nor_its_rank(self):
        self.add("older", "0x66")
        self.add("newer", "0x77")
        before, path = self.imports(), self.dir / "db/imports.csv"
        (self.dir / "older.json").unlink()
        title, header, older, newer = path.read_text().splitlines(keepends=True)
        folder = self.file("db/imports/older-*").name
        for row in "", older.replace(folder, "older-" + "0" * 16), older.replace(folder, "other"):
            path.write_text(title + header + row + newer)
            for change in ["--remove", "newer"], ["--model=zen4", "newer.json"]:
                self.assertRegex(self.error("import", *change), "(?s)list .* damaged.*--repair")
            self.pmuinfo("import", "--repair")
            self.assertEqual(self.imports(), before)
            self.assertEqual(self.code(), "0x77")

    def test_a_wrong_row_of_the_first_release_keeps_its_place_and_its_source(self):
        shutil.copytree(STORED, self.dir / "db")
        path = self.dir / "db/imports.csv"
        header, row = path.read_text().splitlines(keepends=True)
        shutil.copytree(self.file("db/imports/*"), self.dir / "db/imports/later-d434d60ca69347b9")
        path.write_text(header + row + row.replace("example", "later"))
        before = self.imports()
        path.write_text(path.read_text().replace("example-d", "example-e"))
        self.assertIn("may be from an earlier import", self.pmuinfo("import", "--repair").stderr)
        self.assertEqual(self.imports(), before)

    def test_a_folder_that_an_interrupted_import_left_does_not_replace_a_sound_one(self):
        self.add("other", "0x55", model="zen4")
        self.add("mine", "0x66")
        shutil.copytree(self.dir / "db/imports", self.dir / "left")
        self.pmuinfo("import", "--remove", "other")
        self.add("mine", "0x77")
        self.add("last", "0x55", model="zen4")
        left, path = self.file("left/mine-*"), self.dir / "db/imports.csv"
        left.rename(self.dir / "db/imports" / left.name)
        path.write_text(path.read_text().replace(",last-", ",lost-"))
        self.pmuinfo("import", "--repair")
        self.assertEqual(self.code(), "0x77")

    def test_a_repaired_import_keeps_its_rank(self):
        self.add("older", "0x66")
        self.add("newer", "0x77")
        shutil.rmtree(self.file("db/imports/older-*"))
        self.pmuinfo("import", "--repair")
        self.assertEqual([row["import"] for row in self.imports()], ["older", "newer"])
        self.assertEqual(self.code(), "0x77")

    def test_repair_says_so_when_it_must_remove(self):
        self.add("mine", "0x77")
        self.file("db/imports/*/events/skylake.csv").unlink()
        self.write("mine.json", "[")
        self.assertIn("--remove mine", self.error("import", "--repair"))
        (self.dir / "mine.json").unlink()
        self.assertIn("removing the damaged import 'mine'", self.pmuinfo("import", "--repair").stderr)
        self.assertEqual(self.code(), "0x3f24")

    def hide_each(self, *patterns):
        """Takes every permission from each of these in turn, in a catalog that is anyone's."""
        for path in self.dir, *self.dir.glob("db/**/*"), self.dir / "db":
            path.chmod(0o777)
        for path in map(self.file, patterns):
            path.chmod(0)
            yield path
            path.chmod(0o777)

    def test_what_cannot_be_read_is_not_damaged_and_is_kept(self):
        self.add("mine", "0x77")
        (self.dir / "mine.json").unlink()
        for _ in self.hide_each("db/imports/*/events/skylake.csv", "db/imports/*/events",
                                "db/imports/*"):
            for args in ["encode", "--model=skylake", EVENT], ["import", "--repair"]:
                said = self.error(*args, unprivileged=True)
                self.assertRegex(said, "(?s)cannot read .*skylake.csv.*Permission denied")
                self.assertNotIn("damaged", said)
                self.assertIn("import --remove mine", said)
        self.assertEqual(self.code(), "0x77")

    def test_what_cannot_be_read_can_be_removed(self):
        self.add("mine", "0x77")
        next(self.hide_each("db/imports/*/events/skylake.csv"))
        self.assertEqual(self.pmuinfo("import", "--remove", "mine", unprivileged=True).stderr, "")
        self.assertEqual(self.code(), "0x3f24")

    def test_what_a_removal_cannot_delete_is_named_and_never_comes_back(self):
        for mode in 0, 0o555:
            self.add("mine", "0x77")
            next(self.hide_each("db/imports/*/events")).chmod(mode)
            self.assertRegex(self.pmuinfo("import", "--remove", "mine", unprivileged=True).stderr,
                             "cannot delete .*/imports/mine-.*: Permission denied")
            self.file("db/imports/*/events").chmod(0o777)
            (self.dir / "db/imports.csv").write_text("damaged")
            self.pmuinfo("import", "--repair")
            self.assertEqual(self.code(), "0x3f24")
            self.assertEqual(list(self.dir.glob("db/imports/*")), [])

    def test_a_catalog_that_cannot_be_read_is_not_taken_for_an_empty_one(self):
        self.add("mine", "0x77")
        for _ in self.hide_each("db"):
            self.assertRegex(self.error("encode", "--model=skylake", EVENT, unprivileged=True),
                             "(?s)cannot read .*imports.csv.*Permission denied")
            self.pmuinfo("encode", "task-clock", unprivileged=True)

    def test_a_source_that_cannot_be_read_is_not_gone(self):
        (self.dir / "sources").mkdir()
        self.add("sources/mine", "0x77")
        self.file("db/imports/*/events/skylake.csv").unlink()
        for _ in self.hide_each("sources"):
            self.assertRegex(self.error("import", "--repair", unprivileged=True),
                             "(?s)cannot import 'mine' again.*Permission denied")
        self.pmuinfo("import", "--repair")
        self.assertEqual(self.code(), "0x77")

    def test_a_list_is_not_made_again_from_what_cannot_be_read(self):
        shutil.copytree(STORED, self.dir / "db")
        self.add("mine", "0x77")
        before = self.imports()
        self.write("db/imports.csv", "")
        for path in self.hide_each("db/imports", "db/imports/mine-*/import.csv",
                                   "db/imports/example-*/events",
                                   "db/imports/example-*/metrics/zen4.csv"):
            self.assertRegex(self.error("import", "--repair", unprivileged=True),
                             f"(?s)cannot read .*{path.name}.*Permission denied")
        self.pmuinfo("import", "--repair")
        self.assertIn(before[1], self.imports())
        self.assertEqual(self.code("zen4", "stored.example"), "0x100000120")

    def test_the_first_releases_catalog(self):
        shutil.copytree(STORED, self.dir / "db")
        path = self.file("db/imports/*/events/zen4.csv")
        whole = path.read_bytes()
        for content in damages(whole):
            damage(path, content)
            self.assertIn("import 'example'", self.refusal("zen4", "ex_ret_brn"))
        path.write_bytes(whole)
        self.write("db/imports.csv", "")
        self.pmuinfo("import", "--repair")
        self.assertEqual(self.code("zen4", "stored.example"), "0x100000120")
        [row] = self.imports()
        self.assertEqual([row[key] for key in ("import", "source", "models", "events", "metrics")],
                         ["example", "linux", "zen4", "1", "1"])


class Layer(CatalogCase):
    def setUp(self):
        self.env["PMUINFO_DATADIR"] = shutil.copytree(support.SOURCE / "pmu-db", self.dir / "share")
        self.into_layer = {"PMUINFO_DB": self.dir / "share/vendor"}

    def test_it_is_above_pmu_db_and_under_any_import(self):
        intel = {"Header": {"Version": "1"}, "Events": [{"EventName": EVENT, "EventCode": "0x55"}]}
        self.write("intel.json", json.dumps(intel))
        self.pmuinfo("import", "--model=skylake", "intel.json", env=self.into_layer)
        self.assertEqual(self.code(), "0x55")
        self.assertFalse((self.dir / "db").exists())
        self.add("mine", "0x77")
        self.assertEqual(self.code(), "0x77")
        self.assertEqual([(row["import"], row["layer"]) for row in self.imports()],
                         [("intel", "installed"), ("mine", "")])
        self.assertIn("no import 'intel'", self.error("import", "--remove", "intel"))

    def test_the_first_releases_catalog_is_above_it(self):
        self.add("linux", "0x55", "zen4", "stored.example", env=self.into_layer)
        self.assertEqual(self.code("zen4", "stored.example"), "0x55")
        shutil.copytree(STORED, self.dir / "db")
        self.assertEqual(self.code("zen4", "stored.example"), "0x100000120")

    def test_a_built_in_metric_keeps_its_meaning_and_the_layers_formulas_theirs(self):
        self.write("m.json", json.dumps([{"MetricName": "ipc", "MetricExpr": "r77 * 2"},
                                         {"MetricName": "half", "MetricExpr": "ipc / 2"}]))
        self.pmuinfo("import", "--model=zen5", "m.json", env=self.into_layer)
        self.assertIn("instructions / cycles", self.pmuinfo("show", "--model=zen5", "ipc").stdout)
        self.assertRegex(self.pmuinfo("show", "--model=zen5", "half").stdout, r"Events +r77\n")

    def test_it_adds_nothing_to_a_built_in_group(self):
        before = self.pmuinfo("show", "--model=zen4", "tlb").stdout
        self.write("m.json", json.dumps([{"MetricName": "walks", "MetricExpr": "r77", "MetricGroup": "a;tlb;b"}]))
        self.pmuinfo("import", "--model=zen4", "m.json", env=self.into_layer)
        self.assertEqual(self.pmuinfo("show", "--model=zen4", "tlb").stdout, before)
        for name in "walks", "a", "b":
            self.assertIn("r77", self.pmuinfo("show", "--model=zen4", name).stdout)
        self.pmuinfo("import", "--model=zen4", "m.json")
        self.assertIn("r77", self.pmuinfo("show", "--model=zen4", "tlb").stdout)

    def test_it_brings_models_and_may_be_elsewhere(self):
        self.add("linux", "0x55", "AuthenticAMD-99-1", env={"PMUINFO_DB": self.dir / "site"})
        self.env["PMUINFO_VENDORDIR"] = self.dir / "site"
        self.assertEqual(self.code("AuthenticAMD-99-1"), "0x55")

    def test_damage_to_it_is_noticed_but_not_by_generic_events(self):
        self.add("linux", "0x55", env=self.into_layer)
        shutil.rmtree(self.file("share/vendor/imports/*"))
        self.assertRegex(self.refusal(), r"(?s)installed import 'linux'.*install pmuinfo")
        self.stat("-e", "task-clock", "--", "true")
