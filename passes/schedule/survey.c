/* Along which dimension to split a launch. */
#include <stdlib.h>

#include "passes/schedule/split.h"

static reach_status weigh(const struct work *w, struct split *s, reach_error *err)
{
	struct sets *part = sets_create(w->count), *all = sets_create(w->count);
	reach_status status = part && all ? REACH_OK : fail_memory(err);
	region scratch = {0};

	for (size_t k = 0; k < s->parts.count && !status; k++) {
		status = work_evaluate(w, &s->parts.list[k].items, w->whole, part, err);
		for (int i = 0; i < w->count && !status; i++) {
			s->passing_bytes += regions_meet(&part[i].read, &all[i].read, &scratch)
						    ? region_bytes(&scratch)
						    : 0;
			region_update(&all[i].read, REGION_UNION, &part[i].read, &scratch);
		}
		s->weight += status ? 0 : sets_weight(part, w->count);
	}
	for (const struct merge *m = s->verdict.merges;
	     m < s->verdict.merges + s->verdict.merge_count; m++) {
		/* What atomics update has been counted as read. */
		s->passing_bytes += m->op == MERGE_STORES ? region_bytes(&m->bytes) *
								    (int64_t)(s->parts.count - 1)
							  : 0;
		s->weight += (double)region_bytes(&m->bytes) * (double)s->parts.count;
	}
	region_free(&scratch);
	sets_free(part, w->count);
	sets_free(all, w->count);
	return status;
}

reach_status split_survey(struct classes *c, const struct work *w, uint64_t count,
			  struct split options[3], int *best, reach_error *err)
{
	struct items all = all_items(&w->geometry);
	reach_status status = REACH_OK;

	*best = -1;
	for (int d = 0; d < 3; d++)
		options[d] = (struct split){0};
	for (int d = (int)w->geometry.dims - 1; d >= 0 && !status; d--) {
		uint64_t n = MIN(count, group_count(w, &all, d));
		struct split *s = &options[d];

		for (uint64_t i = 0; i < n && !status; i++) {
			struct items items = chunk_of(w, &all, d, n, i);

			status = parts_add(&s->parts, (struct part){items, items, 0})
					 ? REACH_OK
					 : fail_memory(err);
		}
		status = status ?: split_judge(c, w, &s->parts, &s->verdict, err);
		if (status || s->verdict.forbids)
			continue;
		status = weigh(w, s, err);
		if (n > 1 &&
		    (*best < 0 || n > options[*best].parts.count ||
		     (n == options[*best].parts.count && s->weight < options[*best].weight)))
			*best = d;
	}
	return status;
}

void survey_free(struct split options[3])
{
	for (int d = 0; d < 3; d++) {
		free(options[d].parts.list);
		verdict_free(&options[d].verdict);
	}
}
