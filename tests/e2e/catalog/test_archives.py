"""pmuinfo import of tar and zip archives."""

import io
import json
import signal
import tarfile
import zipfile

import support
from mirror import tar

TABLES = "linux-9.8/tools/perf/pmu-events/arch/x86/"
LINUX = {
    "linux-9.8/Makefile": "# SPDX\nVERSION = 9\nPATCHLEVEL = 8\nSUBLEVEL = 7\nEXTRAVERSION = -rc1\n",
    "linux-9.8/tools/testing/other.json": "this is no JSON",
    TABLES + "mapfile.csv": "Family-model,Version,Filename,EventType\nAuthenticAMD-26-2,v1,amdzen5,core\n",
    TABLES + "amdzen5/core.json": json.dumps([{"EventName": "my.event", "EventCode": "0x77"}]),
}


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(zipfile.ZipInfo(name), text)
    return data.getvalue()


class Archives(support.TestCase):
    def setUp(self):
        self.env["TMPDIR"] = self.dir / "tmp"
        self.env["TMPDIR"].mkdir()

    def tearDown(self):
        self.assertEqual(list(self.env["TMPDIR"].iterdir()), [])

    def imports(self):
        return self.pmuinfo("import", "--list", "--format=csv").csv()

    def refusal(self, content):
        self.write("a.tar", content)
        said = self.error("import", "a.tar")
        self.assertEqual(self.imports(), [])
        return said

    def test_each_kind_gives_what_the_folder_does(self):
        for name, text in LINUX.items():
            self.write(name, text)
        kinds = {"linux.tar": tar(LINUX), "linux.zip": zipped(LINUX), "linux.tgz": tar(LINUX, "gz"),
                 "linux.tar.xz": tar(LINUX, "xz"), "linux.tar.bz2": tar(LINUX, "bz2")}
        for name, content in kinds.items():
            self.write(name, content)
        for name in *kinds, "linux-9.8":
            self.assertEqual(self.pmuinfo("import", name).stderr, "")
            [row] = self.imports()
            self.assertEqual((row["version"], row["licence"], row["path"]),
                             ("9.8.7-rc1", "GPL-2.0-only", str(self.dir / name)))
            self.assertIn("0x77", self.pmuinfo("encode", "--model=zen5", "my.event").stdout)
            self.pmuinfo("import", "--remove", "linux" if name in kinds else name)

    def test_an_event_has_the_kernels_version(self):
        self.pmuinfo("import", self.write("a.tar", tar(LINUX)))
        self.assertIn("linux 9.8.7-rc1", self.pmuinfo("show", "--model=zen5", "my.event").stdout)

    def test_an_interrupted_import_leaves_nothing(self):
        """Its warnings fill the pipe, so it is still unpacking when the signal comes."""
        links = {str(i): tarfile.TarInfo(f"{i:090}.json") for i in range(1500)}
        for link in links.values():
            link.type = tarfile.SYMTYPE
        process = self.start(support.PMUINFO, "import", self.write("a.tar", tar(LINUX | links)))
        process.stderr.readline()
        process.terminate()
        self.assertLess(process.stderr.read().count(b"skipped"), len(links) - 1)
        self.assertEqual(process.wait(), -signal.SIGTERM)
        self.assertEqual(self.imports(), [])

    def test_a_path_that_leads_outside_is_refused(self):
        for name in "../../../../x.json", "a/../../../../../x.json", f"{self.dir}/x.json":
            for pack in tar, zipped:
                self.assertIn("leads outside", self.refusal(pack(LINUX | {name: "[]"})))
        self.assertEqual(list(self.dir.rglob("x.json")), [])

    def test_no_link_is_made_or_followed(self):
        folder, table = tarfile.TarInfo("out"), tarfile.TarInfo(TABLES + "amdzen5/link.json")
        folder.type = table.type = tarfile.SYMTYPE
        folder.linkname, table.linkname = str(self.dir), str(self.write("own.json", "["))
        self.write("a.tar", tar({"1": folder, "2": table, "out/x.json": "[]"} | LINUX))
        self.assertIn("link.json: skipped", self.pmuinfo("import", "a.tar").stderr)
        self.assertFalse((self.dir / "x.json").exists())

    def test_a_cut_or_changed_archive_is_refused(self):
        for whole in tar(LINUX, "gz"), tar(LINUX, "xz"), zipped(LINUX):
            for size in len(whole) // 2, len(whole) - 30:
                self.assertIn("a.tar", self.refusal(whole[:size]))
        whole = tar(LINUX | {"last": "x"})
        self.assertIn("cut off", self.refusal(whole[:whole.index(b"last\0")]))
        whole = tar(LINUX, "gz")
        self.assertIn("a.tar", self.refusal(whole[:-8] + b"\0\0\0\0" + whole[-4:]))
        self.assertIn("a.tar", self.refusal(zipped(LINUX).replace(b"0x77", b"0x78")))

    def test_a_fault_is_named_by_its_place_in_the_archive(self):
        said = self.refusal(tar(LINUX | {TABLES + "amdzen5/bad.json": '[\n{"EventName": }]'}))
        self.assertIn(f" a.tar/{TABLES}amdzen5/bad.json:2", said)

    def test_a_huge_entry_is_refused_unread(self):
        entry = tarfile.TarInfo("huge")
        entry.size = 17 << 30
        self.assertIn("more than 16", self.refusal(entry.tobuf(tarfile.GNU_FORMAT) + bytes(1024)))

    def test_folders_count_toward_the_limit(self):
        deep = "a/" * 100
        said = self.refusal(tar({f"{deep}{i}/x.json": "[]" for i in range(1000)}, "gz"))
        self.assertIn("more than 100,000 tables and folders", said)

    def test_no_map_is_taken_from_the_temporary_folder(self):
        planted = self.write("tmp/mapfile.csv", '"')
        self.write("a.tar", tar({"core.json": LINUX[TABLES + "amdzen5/core.json"]}))
        self.pmuinfo("import", "--model=zen5", "a.tar")
        planted.unlink()
