/* Finds conjuncts depth first, pruning by interval propagation.
 *
 * Past a limit, rows or whole disjunctions are left out. That only adds points, so the conjunct
 * is kept, with a doubt.
 */
#include "passes/relation/search.h"

#include "passes/relation/sets.h"

enum { MAX_VARS = 160, MAX_ROWS = 192, MAX_TRAIL = 768, MAX_DEPTH = 200, TRUTH_DEPTH = 5 };
enum { MAX_BRANCHES = 4000, MAX_DOUBTED_BRANCHES = 48, PROPAGATION_ROUNDS = 6 };

struct pending {
	formula formula;
	const struct pending *next;
};

/* What backtracking restores. */
struct mark {
	int vars, rows, trail;
	const struct doubt *doubt;
};

struct search {
	struct builder *b;
	uint32_t depths;
	struct mark top;
	int branch_trail; /* where the present branch began */
	int branches, doubted_branches;
	struct conjunct **tail;
	int vars[MAX_VARS];
	poly rows[MAX_ROWS];
	struct {
		struct range range;
		int var;
	} trail[MAX_TRAIL];
};

static const struct doubt too_many = {"the condition has too many cases", 0, DOUBT_SHAPE};

static void add_doubt(struct search *s, const struct doubt *doubt)
{
	if (doubt && (!s->top.doubt || doubt->kind > s->top.doubt->kind))
		s->top.doubt = doubt;
}

static const struct pending *push(struct search *s, formula f, const struct pending *next)
{
	struct pending pending = {f, next};

	return arena_copy(s->b->arena, &pending, sizeof(pending));
}

static struct range row_range(const struct search *s, poly row)
{
	struct range sum = RANGE(row->constant, row->constant);

	for (int i = 0; i < row->count; i++) {
		const struct var *v = &s->b->vars[row->terms[i].var];

		sum = range_add(sum, range_scale(v->mentioned ? v->narrowed : v->range,
						 row->terms[i].coef));
	}
	return sum;
}

static bool are_opposite(poly p, poly q)
{
	for (int i = 0; i < p->count && p->count == q->count; i++)
		if (p->terms[i].var != q->terms[i].var || p->terms[i].coef != -q->terms[i].coef)
			return false;
	return p->count == q->count;
}

/* F_TRUE, F_FALSE or F_DOUBT, by the intervals and the rows so far. */
static int truth(const struct search *s, formula f, int depth)
{
	if (f->kind == F_AT_LEAST_0) {
		struct range range = row_range(s, f->poly);

		if (range.lo >= 0 || range.hi < 0)
			return range.hi < 0 ? F_FALSE : F_TRUE;
		for (const poly *row = s->rows; row < s->rows + s->top.rows; row++) {
			if ((*row)->constant <= f->poly->constant && poly_same_terms(*row, f->poly))
				return F_TRUE;
			if ((*row)->constant + f->poly->constant < 0 && are_opposite(*row, f->poly))
				return F_FALSE;
		}
	} else if (f->kind >= F_AND && depth) {
		int decisive = f->kind == F_AND ? F_FALSE : F_TRUE,
		    first = truth(s, f->a, depth - 1), second;

		if (first == decisive)
			return first;
		second = truth(s, f->b, depth - 1);
		return second == decisive || second == first ? second : F_DOUBT;
	}
	return f->kind <= F_TRUE ? (int)f->kind : F_DOUBT;
}

static void mention(struct search *s, poly p, const struct pending **todo)
{
	for (int i = 0; i < p->count; i++) {
		struct var *v = &s->b->vars[p->terms[i].var];

		if (v->mentioned)
			continue;
		v->mentioned = true;
		v->narrowed = v->range;
		s->vars[s->top.vars++] = p->terms[i].var;
		if (s->depths && !(v->depths & s->depths))
			continue;
		add_doubt(s, v->doubt);
		if (v->definition)
			*todo = push(s, v->definition, *todo);
	}
}

/* Once for each branch. Returns false if there is no room. */
static bool save_range(struct search *s, int var)
{
	struct var *v = &s->b->vars[var];

	if (v->saved >= s->branch_trail && v->saved < s->top.trail && s->trail[v->saved].var == var)
		return true;
	if (s->top.trail == MAX_TRAIL)
		return false;
	v->saved = s->top.trail++;
	s->trail[v->saved].var = var;
	s->trail[v->saved].range = v->narrowed;
	return true;
}

/* Returns false on a contradiction. */
static bool propagate(struct search *s)
{
	bool changed = true;

	for (int round = 0; changed && round < PROPAGATION_ROUNDS; round++) {
		changed = false;
		s->b->work -= s->top.rows / 4;
		for (const poly *row = s->rows; row < s->rows + s->top.rows; row++) {
			struct range sum = row_range(s, *row);

			if (sum.hi < 0)
				return false;
			for (int i = 0; i < (*row)->count && sum.lo < 0 && sum.hi < WIDE_INF; i++) {
				int var = (*row)->terms[i].var;
				struct range range = s->b->vars[var].narrowed;

				if (range_narrow(&range, (*row)->terms[i].coef, sum.hi) &&
				    save_range(s, var)) {
					s->b->vars[var].narrowed = range;
					changed = true;
				}
			}
		}
	}
	return true;
}

/* Takes in all but the disjunctions, which go on "open". Returns false on a contradiction. */
static bool absorb(struct search *s, const struct pending *todo, const struct pending **open)
{
	while (todo) {
		formula f = todo->formula;
		int known = f->kind == F_AND ? F_DOUBT : truth(s, f, 0);

		todo = todo->next;
		if (known == F_FALSE)
			return false;
		if (known == F_TRUE)
			continue;
		if (f->kind == F_DOUBT) {
			add_doubt(s, f->doubt);
		} else if (--s->b->work < 0 ||
			   (f->kind == F_AT_LEAST_0 &&
			    (s->top.rows == MAX_ROWS || s->top.vars + f->poly->count > MAX_VARS))) {
			add_doubt(s, &too_many);
		} else if (f->kind == F_AND) {
			todo = push(s, f->a, push(s, f->b, todo));
		} else if (f->kind == F_OR) {
			*open = push(s, f, *open);
		} else {
			s->rows[s->top.rows++] = f->poly;
			mention(s, f->poly, &todo);
		}
	}
	return propagate(s);
}

/* Drops the disjunctions that hold, and moves those with one side left to "todo". */
static const struct pending *resolve(struct search *s, const struct pending *open,
				     const struct pending **todo)
{
	const struct pending *rest = NULL, *ordered = NULL;

	for (; open; open = open->next, s->b->work--) {
		int first = truth(s, open->formula->a, TRUTH_DEPTH);
		int second = first == F_TRUE ? first : truth(s, open->formula->b, TRUTH_DEPTH);

		if (second == F_TRUE)
			continue;
		if (first == F_FALSE || second == F_FALSE)
			*todo = push(s, first == F_FALSE ? open->formula->b : open->formula->a,
				     *todo);
		else
			rest = push(s, open->formula, rest);
	}
	for (; rest; rest = rest->next)
		ordered = push(s, rest->formula, ordered);
	return ordered;
}

static void emit(struct search *s)
{
	struct arena *arena = s->b->arena;
	struct conjunct *c = NEW(arena, struct conjunct, 1);

	c->doubt = s->top.doubt;
	c->var_count = s->top.vars;
	c->vars = arena_copy(arena, s->vars, c->var_count * sizeof(int));
	c->ranges = NEW(arena, struct range, c->var_count);
	c->rows = NEW(arena, poly, s->top.rows);
	for (int i = 0; i < c->var_count; i++)
		c->ranges[i] = s->b->vars[s->vars[i]].narrowed;
	for (int i = 0; i < s->top.rows; i++)
		if (row_range(s, s->rows[i]).lo < 0)
			c->rows[c->row_count++] = s->rows[i];
	s->b->work -= c->var_count + c->row_count;
	*s->tail = c;
	s->tail = &c->next;
}

static void restore(struct search *s, struct mark mark)
{
	while (s->top.trail-- > mark.trail)
		s->b->vars[s->trail[s->top.trail].var].narrowed = s->trail[s->top.trail].range;
	while (s->top.vars-- > mark.vars)
		s->b->vars[s->vars[s->top.vars]].mentioned = false;
	s->top = mark;
}

static void explore(struct search *s, const struct pending *todo, const struct pending *open,
		    int depth)
{
	struct mark mark;

	s->branch_trail = s->top.trail;
	do {
		if (!absorb(s, todo, &open))
			return;
		todo = NULL;
		open = resolve(s, open, &todo);
	} while (todo);
	if (open && (++s->branches > MAX_BRANCHES || depth > MAX_DEPTH || s->b->work < 0 ||
		     (s->top.doubt && ++s->doubted_branches > MAX_DOUBTED_BRANCHES))) {
		add_doubt(s, &too_many);
		open = NULL;
	}
	if (!open) {
		emit(s);
		return;
	}
	mark = s->top;
	explore(s, push(s, open->formula->a, NULL), open->next, depth + 1);
	restore(s, mark);
	explore(s, push(s, open->formula->b, NULL), open->next, depth + 1);
}

struct conjunct *conjuncts_of(struct builder *b, formula f, poly also, uint32_t depths)
{
	struct conjunct *list = NULL;
	const struct pending *todo;
	struct search *s;

	if (!b->search)
		b->search = NEW(b->arena, struct search, 1);
	s = b->search;
	s->b = b;
	s->depths = depths;
	s->branches = s->doubted_branches = 0;
	s->tail = &list;
	todo = push(s, f, NULL);
	if (also)
		mention(s, also, &todo);
	explore(s, todo, NULL, 0);
	restore(s, (struct mark){0});
	s->tail = NULL;
	return list;
}

bool is_satisfiable(struct builder *b, formula f)
{
	for (const struct conjunct *c = conjuncts_of(b, f, NULL, 0); c; c = c->next)
		if (!conjunct_is_empty(b, c))
			return true;
	return false;
}

struct range bounds_where(struct builder *b, formula f, int var)
{
	struct range range = RANGE_NONE;

	for (const struct conjunct *c = conjuncts_of(b, f, poly_var(b->arena, var), 0); c;
	     c = c->next)
		range = range_hull(range, c->ranges[0]);
	return range;
}
