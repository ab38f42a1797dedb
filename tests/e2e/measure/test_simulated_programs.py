"""A program computes the same under --simulate as without, though the tool optimises its code."""

import platform
import random

import support

# Each changes what the tool adds to the code.
WAYS = [["stat", "--simulate", "-e", "instructions"],
        ["stat", "--simulate"],
        ["record", "--simulate", "--mem", "-o", "x.pb.gz"]]

# By width. Those with a high byte come first.
REGISTERS = [("al", "ax", "eax", "rax"), ("bl", "bx", "ebx", "rbx"), ("cl", "cx", "ecx", "rcx"),
             ("dl", "dx", "edx", "rdx"), ("sil", "si", "esi", "rsi"), ("r8b", "r8w", "r8d", "r8")]
CONDITIONS = "o no b ae e ne be a s ns p np l ge le g".split()

MAIN = """#include <stdio.h>
void mix(unsigned long *words);
int main(void)
{
    unsigned long words[8] = { 0, 1, -1, 0x80, 0x7fffffff, 1UL << 63, 0x123456789abcdef, 77 };

    for (int round = 0; round < 50; round++) {
        mix(words);
        printf("%lx %lx %lx %lx %lx %lx %lx %lx\\n", words[0], words[1], words[2], words[3],
               words[4], words[5], words[6], words[7]);
    }
}
"""


def x86_step(choose):
    """Some instructions. They leave no flag undefined that a later one reads."""
    width = choose(range(4))
    a, b = (choose(REGISTERS)[width] for _ in "ab")
    wide, other = (choose(REGISTERS)[max(width, 1)] for _ in "ab")
    byte, high = choose(REGISTERS[:4])[0], choose("abcd") + "h"
    memory, condition = f"[rdi + {choose(range(57))}]", choose(CONDITIONS)
    source = choose([b, b, memory, choose([0, 1, -1, 127])])
    arithmetic = choose("add adc sub sbb and or xor cmp".split())
    return choose([
        f"{arithmetic} {a}, {source}", f"{arithmetic} {memory}, {a}", f"{arithmetic} {high}, {byte}",
        f"mov {a}, {source}", f"mov {byte}, {high}", f"test {a}, {b}", f"xchg {memory}, {a}",
        f"{choose('inc dec neg not'.split())} {a}", f"lock xadd {memory}, {a}",
        f"{choose('shl shr sar rol ror rcl rcr'.split())} {a}, 1",
        f"{choose('shl shr sar rol'.split())} {a}, cl; cmp {a}, {b}",
        f"imul {wide}, {other}; seto {byte}; test {a}, {a}", f"mul {a}; adc {b}, 0",
        f"{choose(['movsx', 'movzx'])} {wide}, {byte}", f"lea {choose(REGISTERS)[2]}, [rax + 4 * rsi + 9]",
        f"push rdx; push rsi; mov {a}, [rsp + 3]; pop rdx; pop rsi", "cmc",
        f"set{condition} {byte}", f"cmov{condition} {wide}, {other}",
        f"j{condition} 1f; mov {a}, {source}; 1:",
        "and ecx, 3; push rdi; lea rsi, [rdi + 9]; repe cmpsb; pop rdi; seta al; sub rsi, rdi",
    ])


def x86_function(seed):
    choose = random.Random(seed).choice
    lines = [".intel_syntax noprefix", ".globl mix", "mix: push rbx", "xor r9, r9"]
    lines += [f"mov {names[3]}, [rdi + {8 * i}]" for i, names in enumerate(REGISTERS)]
    for part in range(300):
        lines += [f"add rax, {part}", *(x86_step(choose) for _ in range(10))]
        # r9 keeps a trace of values that later steps overwrite.
        lines += [f"lea r9, [r9 + {names[3]}]; bswap r9" for names in REGISTERS]
    lines += ["mov [rdi], r9", "pop rbx", "ret", '.section .note.GNU-stack, ""']
    return "\n".join(lines) + "\n"


class Results(support.TestCase):
    def assertSameOutput(self, *command):
        support.need_simulator()
        expected = self.command(*command).stdout
        self.assertTrue(expected)
        for way in WAYS:
            self.assertEqual(self.pmuinfo(*way, "--", *command).stdout, expected, way)

    def test_random_integer_instructions_and_their_flags(self):
        support.need(platform.machine() == "x86_64", "the instructions are x86-64's")
        self.write("main.c", MAIN)
        self.write("mix.s", x86_function(seed=1))
        self.command(support.need_program("cc"), "main.c", "mix.s")
        self.assertSameOutput("./a.out")

    def test_a_compiled_program(self):
        self.assertSameOutput(support.need_program("factor"), *(3**n + 2 for n in range(1, 45)))
