/* Writes a seed's kernel by expanding the grammar, and keeps track of what is in scope. */
#include <stdlib.h>
#include <string.h>

#include "tests/random/grammar.h"
#include "tests/random/random.h"

enum { MAX_VARIABLES = 128, MAX_NESTING = 3 };
enum role { VALUE = 1, COUNTER = 2, POINTER = 4, ARRAY = 8 };

const struct type_info type_info[TYPES] = {
	{"int", 32, true}, {"uint", 32, false}, {"long", 64, true},  {"ulong", 64, false},
	{"char", 8, true}, {"uchar", 8, false}, {"short", 16, true}, {"ushort", 16, false}};
const char *const buffer_names[BUFFERS] = {"a", "b", "c", "data"};
const char *const scalar_names[SCALARS] = {"n", "m", "s", "u"};

struct variable {
	char name[16];
	enum type type;
	enum role role;
};

struct generator {
	const struct sample *sample;
	uint64_t dice;
	FILE *out;
	int indent;
	bool line_start;
	enum type usual, elements[BUFFERS];
	struct variable scope[MAX_VARIABLES];
	int in_scope, named;
	int depth_left, nesting, statements_left;
	bool may_break, may_continue;
};

/* The choices that hold throughout one rule. */
struct choices {
	enum type wide, any;
	struct variable variable;
};

static void expand(struct generator *g, const char *text);

static void put_char(struct generator *g, char c)
{
	g->indent -= c == '}';
	for (int i = 0; g->line_start && i < g->indent; i++)
		fputc('\t', g->out);
	fputc(c, g->out);
	g->indent += c == '{';
	g->line_start = c == '\n';
}

static void put(struct generator *g, const char *text)
{
	while (*text)
		put_char(g, *text++);
}

static bool go_wild(struct generator *g)
{
	return chance(&g->dice, g->sample->wildness);
}

/* "count" is how many of enum type are allowed. */
static enum type pick_type(struct generator *g, int count)
{
	return go_wild(g) ? (enum type)roll(&g->dice, count) : g->usual;
}

static const char *pick_rule(struct generator *g, const struct rule *rules)
{
	bool wild = go_wild(g);
	int total = 0;

	for (const struct rule *r = rules; r->text; r++)
		total += wild ? r->wild : r->tame;
	for (int left = (int)roll(&g->dice, total);; rules++)
		if ((left -= wild ? rules->wild : rules->tame) < 0)
			return rules->text;
}

/* Favours the inner ones, so that a loop's body uses its counter. */
static struct variable pick_variable(struct generator *g, unsigned roles)
{
	for (;;)
		for (int i = g->in_scope - 1; i >= 0; i--)
			if (g->scope[i].role & roles && chance(&g->dice, 40))
				return g->scope[i];
}

static void declare(struct generator *g, struct variable v, enum role role)
{
	if (g->in_scope == MAX_VARIABLES)
		die("seed %lu has too many variables", g->sample->seed);
	v.role = role;
	g->scope[g->in_scope++] = v;
}

static void write_statements(struct generator *g, int count)
{
	int in_scope = g->in_scope;

	g->nesting++;
	for (int i = 1; i < count && g->statements_left > 0; i++) {
		g->statements_left--;
		expand(g, g->nesting <= MAX_NESTING ? "$S" : "$s");
	}
	expand(g, g->nesting == 1 || chance(&g->dice, 75) ? "$a" : "$s");
	g->nesting--;
	g->in_scope = in_scope;
}

static void write_loop_body(struct generator *g, bool may_continue)
{
	bool could_break = g->may_break, could_continue = g->may_continue;

	g->may_break = true;
	g->may_continue = may_continue;
	put(g, "FUEL\n");
	write_statements(g, 1 + (int)roll(&g->dice, 3));
	g->may_break = could_break;
	g->may_continue = could_continue;
}

static const char *pick_jump(struct generator *g)
{
	if (g->may_continue && chance(&g->dice, 40))
		return "continue";
	return g->may_break && chance(&g->dice, 75) ? "break" : "return";
}

static void expand_symbol(struct generator *g, const struct symbol *symbol)
{
	bool deepens = symbol->shallow;

	if (deepens && g->depth_left <= 0)
		symbol = grammar_symbol(symbol->shallow);
	g->depth_left -= deepens;
	expand(g, pick_rule(g, symbol->rules));
	g->depth_left += deepens;
}

/* The type that a letter stands for, or TYPES. */
static enum type type_of_letter(const struct generator *g, const struct choices *f, char letter)
{
	switch (letter) {
	case 'T':
		return f->wide;
	case 'N':
		return f->any;
	case 'W':
		return type_info[f->wide].is_signed ? INT : UINT;
	case 'A':
		return g->elements[0];
	case 'C':
		return g->elements[2];
	case 'D':
		return g->elements[3];
	case 't':
		return f->variable.type;
	case 'U':
		return f->variable.type < CHAR ? f->variable.type : INT;
	default:
		return TYPES;
	}
}

static void obey(struct generator *g, struct choices *f, char letter)
{
	struct variable picked;

	switch (letter) {
	case 'n':
		if (!*f->variable.name)
			snprintf(f->variable.name, sizeof(f->variable.name), "v%d", g->named++);
		put(g, f->variable.name);
		break;
	case '+':
		declare(g, f->variable, VALUE);
		break;
	case '#':
		declare(g, f->variable, COUNTER);
		break;
	case '*':
		declare(g, f->variable, POINTER);
		break;
	case '[':
		declare(g, f->variable, ARRAY);
		break;
	case '-':
		g->in_scope--;
		break;
	case '=':
		f->variable = pick_variable(g, chance(&g->dice, 15) ? VALUE | COUNTER : VALUE);
		break;
	case '&':
		f->variable = pick_variable(g, POINTER);
		break;
	case ']':
		f->variable = pick_variable(g, ARRAY);
		break;
	case 'v':
		picked = pick_variable(g, VALUE | COUNTER);
		put(g, picked.name);
		break;
	case 'd':
		put_char(g,
			 (char)('0' + roll(&g->dice, chance(&g->dice, 3) ? 3 : g->sample->dims)));
		break;
	case 'B':
		write_statements(g, 1 + (int)roll(&g->dice, 3));
		break;
	case 'L':
	case 'M':
		write_loop_body(g, letter == 'L');
		break;
	case 'j':
		put(g, pick_jump(g));
		break;
	default:
		die("the grammar has no $%c", letter);
	}
}

static void expand(struct generator *g, const char *text)
{
	struct choices frame = {0};

	frame.wide = pick_type(g, CHAR);
	frame.any = (enum type)roll(&g->dice, TYPES);
	frame.variable.type = pick_type(g, TYPES);
	for (; *text; text++) {
		if (*text != '$')
			put_char(g, *text);
		else if (grammar_symbol(*++text))
			expand_symbol(g, grammar_symbol(*text));
		else if (type_of_letter(g, &frame, *text) != TYPES)
			put(g, type_info[type_of_letter(g, &frame, *text)].name);
		else
			obey(g, &frame, *text);
	}
}

static void write_kernel(struct generator *g, const struct sample *s)
{
	fprintf(g->out, "KERNEL(%s", s->name);
	for (int i = 0; i < BUFFERS; i++)
		fprintf(g->out, ", POINTER(%s) %s", type_info[g->elements[i]].name,
			buffer_names[i]);
	for (int i = 0; i < SCALARS; i++)
		fprintf(g->out, ", %s %s", type_info[s->scalar_types[i]].name, scalar_names[i]);
	declare(g, (struct variable){.name = "a"}, POINTER);
	declare(g, (struct variable){.name = "b"}, POINTER);
	expand(g, ")\n{\nuint sum = 0;\n");
	expand(g, "$t $n[4] = {$k, 0, $p, $k};\n$[");
	for (int d = 0; d < s->dims; d++) {
		char line[] = "$t $n = get_global_id(?);\n$+";

		*strchr(line, '?') = (char)('0' + d);
		expand(g, chance(&g->dice, 75) ? line : "$I");
	}
	write_statements(g, 2 + (int)roll(&g->dice, 4));
	put(g, "}\n");
}

void sample_generate(struct sample *s, unsigned long seed)
{
	static const int wildness[] = {0, 0, 3, 8, 25, 50, 75, 95}, dims[] = {1, 1, 1, 2, 2, 3};
	static const enum type usual[] = {INT, INT, INT, INT, UINT, UINT, LONG, ULONG};
	struct generator g = {.sample = s, .dice = seed};
	size_t size;

	*s = (struct sample){.seed = seed};
	snprintf(s->name, sizeof(s->name), "k%lu", seed);
	g.dice = roll(&g.dice, UINT64_MAX);
	s->wildness = PICK(&g.dice, wildness);
	s->extremeness = chance(&g.dice, 35) ? 100 : s->wildness;
	/* In a short kernel, no other access hides what is wrong with one. */
	g.statements_left = chance(&g.dice, 50) ? 2 : 7;
	s->dims = PICK(&g.dice, dims);
	g.usual = PICK(&g.dice, usual);
	g.depth_left = 2 + chance(&g.dice, s->wildness / 2);
	for (int i = 0; i < BUFFERS; i++)
		g.elements[i] = i == 1 ? g.elements[0] : (enum type)roll(&g.dice, TYPES);
	for (int i = 0; i < SCALARS; i++)
		s->scalar_types[i] = pick_type(&g, TYPES);
	sample_choose_launches(s, &g.dice);
	g.out = open_text(&s->text, &size);
	write_kernel(&g, s);
	fclose(g.out);
}
