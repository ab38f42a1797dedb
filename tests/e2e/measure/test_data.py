"""record --mem on real page faults, and report --by data."""

import collections
import struct

import recordings
import support

ADDRESSES = support.workload("addresses")
FAULTS = ["--", ADDRESSES, "faults", "mapped"]


class PageFaults(recordings.TestCase):
    def touched(self, path="perf.data"):
        """The faults of the workload's touch(), by their labels."""
        counts = collections.Counter()
        for stack in self.stacks(path):
            if stack.names[0].startswith("touch") and "data" in stack.labels:
                labels = stack.labels
                name = labels["field"].replace(str(labels["tid"]), "TID")
                counts[labels["data_kind"], name] += stack.count
        return counts

    def assertKinds(self, counts, thread=("stack", "[stack of thread TID]")):
        expected = collections.Counter({
            ("global", "accounts[].hot"): 300, ("global", "accounts[].cold"): 100,
            ("file", str(self.dir / "mapped")): 40, ("anonymous", "[anonymous memory]"): 50,
            ("stack", "[stack of the main thread]"): 20})
        expected[thread] += 20
        self.assertEqual(counts, expected)

    def test_each_kind_of_data_gets_its_faults(self):
        for options, output in ([], "perf.data"), (["--call-graph", "dwarf,1K"], "a.pb.gz"):
            with self.subTest(output):
                self.record("--mem", "-e", "page-faults", "-c", 1, "-g", *options, *FAULTS,
                            output=output)
                self.assertKinds(self.touched(output))

    def test_perfs_recording_gives_the_same_but_for_the_threads_stack(self):
        self.perf_record("-d", "-e", "page-faults", "-c", 1, *FAULTS)
        self.pmuinfo("convert", "perf.data", "-o", "copy.data")
        for path in "perf.data", "copy.data":
            self.assertKinds(self.touched(path), ("anonymous", "[anonymous memory]"))

    def test_perf_reads_our_addresses(self):
        self.record("--mem", "-e", "page-faults", "-c", 1, "-g", *FAULTS)
        # touch() starts with one fault in each of 300 accounts.
        rows = [line.split() for line in self.perf_script("-G", "-F", "addr,ip,sym").splitlines()]
        addresses = [int(row[0], 16) for row in rows if row[-1].startswith("touch")]
        self.assertEqual([b - a for a, b in zip(addresses, addresses[1:300])], [2 * 65536] * 299)

    def test_an_event_that_counted_without_a_sample_is_said(self):
        result = self.record("--mem", "-e", "page-faults", "-c", 10**6, *FAULTS)
        self.assertRegex(result.stderr, r"page-faults\S* has no samples, though it counted \d")

    def test_the_report_names_variables_and_their_fields(self):
        self.record("--mem", "-e", "page-faults", "-c", 1, "-g", *FAULTS)
        only = ["report", "perf.data", "--label", "data=accounts"]
        text = self.pmuinfo(*only, "--by", "data").stdout
        self.assertRegex(text, r"100.00% +400 +400 +accounts\n")
        self.assertIn("--by field: accounts[].hot 75.0%, accounts[].cold 25.0%", text)
        rows = support.parse_csv(self.pmuinfo(*only, "--by", "field", "--format", "csv").stdout)
        self.assertEqual([(row["name"], row["self"]) for row in rows],
                         [("accounts[].hot", "300"), ("accounts[].cold", "100")])
        folded = self.pmuinfo("convert", *only[1:], "--by", "data", "--format", "folded").stdout
        self.assertRegex(folded, r"(?m)^accounts;accounts\[\]\.hot;.*touch\S* 300$")
        screen = support.on_terminal(self, support.PMUINFO, "report", "--by", "data", "perf.data",
                                     width=80, env={"NO_COLOR": "1", "PAGER": "cat"})
        self.assertIn("accounts", screen)
        # The command's path is never broken, however deep the build is.
        self.assertLessEqual(max(len(line) for line in screen.splitlines() if line != str(ADDRESSES)), 80)

    def test_sql_has_the_labels_of_both_formats(self):
        self.record("--mem", "-e", "page-faults", "-c", 1, "-g", *FAULTS)
        self.pmuinfo("convert", "perf.data", "-o", "a.pb.gz")
        for table, path in ("perf_sample", "perf.data"), ("profile_sample", "a.pb.gz"):
            rows = self.pmuinfo(
                "query", "--format", "csv",
                f"select extract_arg(arg_set_id, 'field') f, sum(weight) n from {table} "
                "where event like 'page-faults%' and event not like '%samples' "
                "and extract_arg(arg_set_id, 'data') = 'accounts' "
                "and extract_arg(arg_set_id, 'data_kind') = 'global' group by 1", path).csv()
            self.assertEqual({row["f"]: row["n"] for row in rows},
                             {"accounts[].hot": "300", "accounts[].cold": "100"})

    def test_a_running_process_has_its_mappings(self):
        process = self.start(support.WORK, "sleep", 60000)
        self.record("--mem", "-e", "page-faults", "-c", 1, "-p", process.pid, "--duration", 0.05)
        self.assertIn("[stack]", self.perf_script("--show-mmap-events"))

    def test_a_profile_without_addresses_says_what_to_run(self):
        self.record("-e", "page-faults", "--", "true")
        result = self.pmuinfo("report", "--by", "data", "perf.data", status=2)
        self.assertIn("pmuinfo record --mem", result.stderr)

    def test_an_event_without_addresses_is_refused_before_the_command_runs(self):
        result = self.record("--mem", "-e", "cpu-clock", "--", "touch", "ran", status=125)
        self.assertIn("cpu-clock have no address", result.stderr)
        self.record("--mem", "--off-cpu", "--", "touch", "ran", status=125)
        self.assertFalse((self.dir / "ran").exists())


def record(kind, body):
    return struct.pack("<IHH", kind, 2, 8 + len(body)) + body


class MadeUpRecordings(recordings.TestCase):
    def test_sources_and_latencies_are_kept(self):
        # A precise raw event, with the fields IP, TID, TIME, ADDR, DATA_SRC and WEIGHT_STRUCT.
        attr = struct.pack("<IIQQQQQ16x", 4, 64, 0xc1, 1, 0x100800f, 0, 1 << 15)
        load_from_l3 = 2 | 0x42 << 5
        data = b"PERFILE2" + struct.pack("<Q", 16) + record(64, attr) + record(
            9, struct.pack("<QIIQQIHHQ", 0x1000, 1, 1, 1, 0x9000, 77, 5, 0, load_from_l3))
        self.pmuinfo("convert", "-", "-o", "perf.data", input=data)
        self.assertRegex(self.perf_script("-F", "addr,data_src,weight"), r"9000 .*LOAD.*L3 hit.* 77\b")

    def test_only_addresses_of_data_are_named(self):
        # page-faults at period 1, with the fields IP, TID and ADDR.
        attr = struct.pack("<IIQQQQQ16x", 1, 64, 2, 1, 1 | 2 | 8, 0, 0)
        names = {0: None, 0x1ffe: None, 0x2000: None, 0x9000: "[unknown]", 2**64 - 4096: "[kernel]"}
        data = b"PERFILE2" + struct.pack("<Q", 16) + record(64, attr) + b"".join(
            record(9, struct.pack("<QIIQ", 0x1ffe, 1, tid, address))
            for tid, address in enumerate(names, 1))
        self.assertEqual([stack.labels.get("data") for stack in self.stacks("-", input=data)],
                         list(names.values()))
