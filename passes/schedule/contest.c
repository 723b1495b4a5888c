/* Bytes that the parts of a launch share. */
#include "passes/schedule/cut.h"

struct contest {
	const struct work *w;
	struct sets *part, *earlier, *out;
	region shared, scratch;
};

static region *set_of(struct sets *sets, int k)
{
	return k % 2 == WRITES ? &sets[k / 2].write : &sets[k / 2].read;
}

/* "k" and "j" count the reads and the writes of each operand. */
static void add_part(struct contest *c)
{
	const struct operand *operands = c->w->operands;

	for (int k = 0; k < 2 * c->w->count; k++) {
		for (int j = 0; j < 2 * c->w->count; j++) {
			if (operands[k / 2].buffer != operands[j / 2].buffer ||
			    (k % 2 == READS && j % 2 == READS) ||
			    !regions_meet(set_of(c->part, k), set_of(c->earlier, j), &c->shared))
				continue;
			region_update(set_of(c->out, k), REGION_UNION, &c->shared, &c->scratch);
			region_update(set_of(c->out, j), REGION_UNION, &c->shared, &c->scratch);
		}
	}
	for (int k = 0; k < 2 * c->w->count; k++)
		region_update(set_of(c->earlier, k), REGION_UNION, set_of(c->part, k), &c->scratch);
}

reach_status find_contested(const struct work *w, const struct parts *parts, struct sets *out,
			    region *writes, reach_error *err)
{
	struct contest c = {w, sets_create(w->count), sets_create(w->count), .out = out};
	reach_status status = c.part && c.earlier ? REACH_OK : fail_memory(err);

	for (size_t i = 0; i < parts->count && !status; i++) {
		status = work_evaluate(w, &parts->list[i].items, w->whole, c.part, err);
		if (!status)
			add_part(&c);
		for (int k = 0; writes && k < w->count && !status; k++)
			region_swap(&writes[i * w->count + k], &c.part[k].write);
	}
	for (int k = 0; k < 2 * w->count && !status; k++)
		if (set_of(out, k)->failed)
			status = fail_memory(err);
	sets_free(c.part, w->count);
	sets_free(c.earlier, w->count);
	region_free(&c.shared);
	region_free(&c.scratch);
	return status;
}

bool polls_what_is_written(const struct work *w)
{
	for (int i = 0; i < w->count; i++)
		for (int j = 0; j < w->count && w->operands[i].is_polled; j++)
			if (w->operands[i].buffer == w->operands[j].buffer &&
			    w->whole[j].write.count)
				return true;
	return false;
}

reach_status find_waiting(const struct work *w, const struct parts *parts, int *operand,
			  reach_error *err)
{
	struct sets *contested;
	reach_status status;

	*operand = -1;
	if (parts->count < 2 || !polls_what_is_written(w))
		return REACH_OK;
	contested = sets_create(w->count);
	status = contested ? find_contested(w, parts, contested, NULL, err) : fail_memory(err);
	for (int i = 0; i < w->count && !status; i++)
		if (w->operands[i].is_polled && contested[i].read.count)
			*operand = i;
	sets_free(contested, w->count);
	return status;
}
