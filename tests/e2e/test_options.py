"""An option looks the same in every command that has it."""

import collections
import re

import support


class Options(support.TestCase):
    def setUp(self):
        self.options = []
        for line in self.pmuinfo("--complete", "").stdout.splitlines():
            text = self.pmuinfo(line.split("\t")[0], "--help").stdout
            self.options += re.findall(r"^  (?:-(\w),|   ) --([\w-]+)(\[=\w+\]| \S+)?  ", text, re.M)

    def ambiguous(self, pairs):
        meanings = collections.defaultdict(set)
        for key, meaning in pairs:
            meanings[key].add(meaning)
        return {key: found for key, found in meanings.items() if len(found) > 1}

    def test_a_name_has_one_letter_and_one_kind_of_value(self):
        self.assertEqual(self.ambiguous((name, (letter, value)) for letter, name, value in self.options),
                         # list --metrics shows what stat --metrics takes.
                         {"metrics": {("M", " METRICS"), ("", "")}})

    def test_a_letter_has_two_meanings_only_where_it_has_in_perf(self):
        self.assertEqual(self.ambiguous((letter, name) for letter, name, _ in self.options if letter),
                         {"c": {"count", "comms"}, "d": {"detailed", "dsos"}})
