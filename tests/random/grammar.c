/* The rules. To test another construct, add a row. */
#include "tests/random/grammar.h"

#include <stddef.h>

/* clang-format off */
static const struct rule small[] = {
	{4, 2, "1"}, {4, 2, "2"}, {2, 2, "3"}, {3, 2, "4"}, {1, 1, "5"}, {1, 1, "7"}, {1, 1, "8"},
	{1, 1, "16"}, {0},
};

static const struct rule literal[] = {
	{6, 12, "$k"}, {2, 4, "0"}, {0, 3, "(-1)"}, {0, 2, "(-$k)"}, {0, 2, "$ku"}, {0, 1, "31"},
	{0, 1, "32"}, {0, 1, "63"}, {0, 1, "127"}, {0, 1, "128"}, {0, 2, "255"}, {0, 1, "256"},
	{0, 1, "32767"}, {0, 1, "65535"}, {0, 1, "0x800000"}, {0, 1, "0x40000000"},
	{0, 1, "2147483647"}, {0, 1, "(-2147483647 - 1)"}, {0, 1, "0x80000000u"},
	{0, 1, "0xfffffffeu"}, {0, 1, "0x100000000L"}, {0, 1, "0x7fffffffffffffffL"},
	{0, 1, "0x8000000000000000UL"}, {0},
};

static const struct rule uniform[] = {
	{12, 4, "n"}, {8, 4, "m"}, {4, 4, "s"}, {2, 4, "u"}, {5, 3, "$k"},
	{2, 2, "($T)get_global_size($d)"}, {1, 2, "($T)get_local_size($d)"},
	{0, 1, "get_num_groups($d)"}, {0, 1, "get_global_offset($d)"}, {0, 1, "get_work_dim()"},
	{0},
};

static const struct rule id[] = {
	{20, 6, "get_global_id($d)"}, {1, 3, "get_local_id($d)"}, {1, 3, "get_group_id($d)"},
	{2, 1, "ADD($T, MUL($T, get_group_id(0), get_local_size(0)), get_local_id(0))"},
	{1, 1, "SUB($T, get_global_id(0), get_global_offset(0))"}, {0},
};

static const struct rule leaf[] = {
	{16, 12, "$v"}, {2, 4, "$p"}, {1, 5, "$K"}, {1, 2, "($T)$i"}, {0},
};

static const struct rule expression[] = {
	{50, 40, "$l"},
	{24, 10, "ADD($T, $e, $l)"},
	{10, 4, "ADD($T, $e, $k)"},
	{16, 3, "ADD($T, MUL($T, $v, $p), $e)"},
	{8, 4, "MUL($T, $e, $k)"},
	{3, 3, "SUB($T, $e, $k)"},
	{2, 2, "SUB($T, SUB($T, $p, 1), $v)"},
	{0, 5, "ADD($T, $e, $e)"},
	{0, 6, "SUB($T, $e, $e)"},
	{0, 5, "MUL($T, $e, $e)"},
	{2, 3, "DIV($T, $e, $p)"},
	{2, 4, "REM($T, $e, $p)"},
	{0, 2, "DIV($T, $e, $K)"},
	{0, 2, "REM($T, $e, $K)"},
	{0, 2, "DIV($T, $e, $e)"},
	{0, 2, "REM($T, $e, $e)"},
	{1, 2, "SHL($T, $e, 1)"},
	{1, 3, "SHR($T, $e, $k)"},
	{0, 2, "SHL($T, $e, $l)"},
	{0, 2, "SHR($T, $e, $l)"},
	{0, 1, "SHL($T, 1, $e)"},
	{1, 5, "($e & $K)"},
	{0, 2, "($e & $e)"},
	{0, 2, "($e | $l)"},
	{0, 2, "($e ^ $l)"},
	{0, 1, "(~$e)"},
	{0, 10, "($N)$e"},
	{2, 1, "MIN($T, $e, $p)"},
	{1, 1, "MAX($T, SUB($T, $e, $k), 0)"},
	{2, 1, "CLAMP($T, $e, 0, $p)"},
	{0, 2, "MIN($N, $e, $e)"},
	{0, 2, "MAX($N, $e, $e)"},
	{0, 2, "CLAMP($N, $e, $l, $l)"},
	{0, 3, "ABS($N, $e)"},
	{0, 2, "MUL24($W, $e, $l)"},
	{1, 2, "MAD24($W, $v, $p, $e)"},
	{1, 5, "($c ? $e : $e)"},
	{0, 2, "($c)"},
	{1, 5, "LOAD($D, data, $e)"},
	{0, 2, "(LOAD($D, data, $v) & $K)"},
	{0, 2, "TO_INT($f)"},
	{0},
};

static const struct rule real[] = {
	{1, 3, "(float)$e * 0.5f"}, {0, 1, "(float)$e"}, {0, 1, "(float)$e * 1.3f + 0.5f"},
	{0, 1, "floor((float)$e * -0.3f)"}, {0, 1, "(float)$e * (float)$p"}, {0},
};

static const struct rule relation[] = {
	{8, 3, "<"}, {2, 2, "<="}, {2, 2, ">"}, {3, 2, ">="}, {1, 2, "=="}, {1, 2, "!="}, {0},
};

static const struct rule comparison[] = {
	{6, 2, "$v $r $p"}, {1, 2, "$v $r $l"}, {1, 1, "$v $r $K"}, {0},
};

static const struct rule condition[] = {
	{12, 4, "$q"}, {5, 3, "$e $r $p"}, {1, 8, "$e $r $e"}, {4, 3, "($c && $c)"},
	{2, 3, "($c || $c)"}, {0, 1, "!($c)"}, {0, 2, "$e != 0"}, {1, 1, "($v & 1) == 0"},
	{0, 1, "($c ? $c : $c)"}, {0},
};

static const struct rule target[] = {
	{3, 3, "$A, a"}, {3, 3, "$A, b"}, {3, 3, "$C, c"}, {3, 3, "$&$A, $n"}, {0, 1, "$N, c"},
	{0, 1, "$&uchar, $n"}, {0},
};

static const struct rule subscript[] = {
	{1, 6, "$e"}, {0, 2, "$v"}, {0, 1, "($e & 255)"}, {0, 1, "(uchar)$e"},
	{0, 1, "REM(uint, $e, 61)"}, {0},
};

static const struct rule access[] = {
	{5, 5, "STORE($o, $x, sum);\n"}, {4, 4, "sum += (uint)LOAD($o, $x);\n"},
	{1, 1, "UPDATE($o, $x, sum);\n"}, {0},
};

static const struct rule plain_statement[] = {
	{30, 24, "$a"},
	{8, 8, "$t $n = $e;\n$+"},
	{0, 1, "int $n = $c;\n$+"},
	{2, 3, "$=$n = ADD($U, $n, $p);\n"},
	{0, 2, "$=$n = ADD($U, $n, $e);\n"},
	{0, 4, "$=$n = $e;\n"},
	{1, 2, "$=if ($c) $n = $e;\n"},
	{4, 6, "if ($c) $j;\n"},
	{1, 2, "POINTER($A) $n = $c ? a : b;\n$*"},
	{1, 1, "POINTER($A) $n = MOVE($A, a, $e);\n$*"},
	{0, 1, "POINTER($A) $n = $c ? MOVE($A, b, $e) : MOVE($A, a, $l);\n$*"},
	{1, 1, "$&$n = MOVE($A, $n, $p);\n"},
	{1, 2, "$t $n[4] = {$l, $K, $e, $K};\n$["},
	{0, 1, "$t $n[4] = {$K, $K, $K, $K};\n$["},
	{1, 3, "STORE($o, $z, sum);\n"},
	{0, 2, "$=$n = $z;\n"},
	{0, 2, "$]$n[$l & 3] = $e;\n"},
	{0},
};

static const struct rule element[] = {{1, 3, "$]$n[$v & 3]"}, {1, 1, "$]$n[$k & 3]"}, {0}};

static const struct rule loop[] = {
	{16, 4, "for ($t $n = 0; $n < $p; $n = ADD($U, $n, 1)) {\n$#$L}\n$-"},
	{3, 2, "for ($t $n = 0; $n <= $v; $n = ADD($U, $n, $k)) {\n$#$L}\n$-"},
	{3, 2, "for ($t $n = $l; $n < $p; $n = ADD($U, $n, $p)) {\n$#$L}\n$-"},
	{2, 1, "for ($t $n = $i; $n < $p; $n = ADD($U, $n, get_global_size(0))) {\n$#$L}\n$-"},
	{2, 1, "for (int $n = -1; $n <= 1; $n = ADD(int, $n, 1)) {\n$#$L}\n$-"},
	{2, 1, "for (int $n = SUB(int, $p, 1); $n >= 0; $n = SUB(int, $n, 1)) {\n$#$L}\n$-"},
	{1, 2, "for ($t $n = $e; $n > $K; $n = SUB($U, $n, $l)) {\n$#$L}\n$-"},
	{1, 2, "for ($t $n = 1; $n < $l; $n = MUL($U, $n, 2)) {\n$#$L}\n$-"},
	{1, 1, "for ($t $n = $k; $n <= $p; $n = SHL($U, $n, 1)) {\n$#$L}\n$-"},
	{1, 2, "for ($t $n = $l; $n > 0; $n = SHR($U, $n, 1)) {\n$#$L}\n$-"},
	{1, 1, "for ($t $n = $p; $n != 0; $n = DIV($U, $n, 2)) {\n$#$L}\n$-"},
	{1, 1, "for ($t $n = 0; $n != $p; $n = ADD($U, $n, 1)) {\n$#$L}\n$-"},
	{0, 1, "for (uchar $n = $e; $n != (uchar)$l; $n = ADD(int, $n, $k)) {\n$#$L}\n$-"},
	{0, 3, "for ($t $n = $e; $n $r $e; $n = ADD($U, $n, $l)) {\n$#$L}\n$-"},
	{0, 2, "for ($t $n = $l; $#$n < $p && $c; $n = ADD($U, $n, 1)) {\n$L}\n$-"},
	{2, 3, "$t $n = $l;\n$#for (; $n < $p; $n = ADD($U, $n, $k)) {\n$L}\n$a"},
	{1, 2, "$t $n = 0;\n$#while ($n < $e) {\n$M$n = ADD($U, $n, $k);\n}\n$a"},
	{1, 1, "$t $n = $p;\n$#while ($n > 0) {\n$n = SUB($U, $n, $k);\n$L}\n"},
	{1, 2, "$t $n = $l;\n$#do {\n$M$n = ADD($U, $n, 1);\n} while ($n < $p);\n$a"},
	{0, 1, "$t $n = $e;\n$#do {\n$n = SHR($U, $n, $k);\n$L} while ($n > 0);\n"},
	{0, 2, "$t $n = $l;\n$#for (;; $n = ADD($U, $n, 1)) {\nif ($n >= $p || $c) break;\n$M}\n$a"},
	{0},
};

static const struct rule statement[] = {
	{22, 22, "$s"},
	{9, 8, "$y"},
	{6, 4, "if ($c) {\n$B}\n"},
	{1, 3, "if ($c) {\n$B} else {\n$B}\n"},
	{1, 1, "int $n = 0;\nfor (int i = 0; i < $p; i = ADD(int, i, 1)) {\nFUEL\n"
	       "if (i $r $e) {\n$n = 1;\nbreak;\n}\n}\n$+if ($n) {\n$B}\n"},
	{0, 1, "switch ((int)$e) {\ncase 0: {\n$B}\ncase 2: {\n$B} break;\ndefault: {\n$B}\n}\n"},
	{0},
};

static const struct rule start[] = {{1, 1, "$t $n = $i;\n$+"}, {0}};

static const struct symbol symbols[] = {
	{'k', 0, small},       {'K', 0, literal},      {'p', 0, uniform},   {'i', 0, id},
	{'l', 0, leaf},        {'e', 'l', expression}, {'f', 0, real},      {'r', 0, relation},
	{'q', 0, comparison},  {'c', 'q', condition},  {'o', 0, target},    {'x', 0, subscript},
	{'a', 0, access},      {'z', 0, element},      {'y', 0, loop},      {'I', 0, start},
	{'S', 0, statement},   {'s', 0, plain_statement},
};
/* clang-format on */

const struct symbol *grammar_symbol(char letter)
{
	for (size_t i = 0; i < sizeof(symbols) / sizeof(*symbols); i++)
		if (symbols[i].letter == letter)
			return &symbols[i];
	return NULL;
}
