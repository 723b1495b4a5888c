/* The kernels of embedded programs, which a context builds on first use. */
#include <stdlib.h>
#include <string.h>

#include "runtime-check/library/managed.h"

struct embedded_kernel {
	struct embedded_kernel *next;
	reach_embedded embedded;
	reach_program *program;
	reach_kernel *kernel;
	char name[];
};

void embedded_free(struct embedded_kernel *list)
{
	for (struct embedded_kernel *next; list; list = next) {
		next = list->next;
		reach_kernel_free(list->kernel);
		reach_program_free(list->program);
		free(list);
	}
}

static reach_status build(reach_context *context, const reach_embedded *embedded,
			  reach_program **out, reach_error *err)
{
	reach_summary *summary = NULL;
	reach_status status = reach_summary_parse(embedded->summary,
						  embedded->summary ? strlen(embedded->summary) : 0,
						  &summary, err);

	if (!status)
		status = reach_program_create(context, embedded->source, embedded->options, summary,
					      out, err);
	reach_summary_free(summary);
	return status;
}

reach_status reach_context_kernel(reach_context *context, const reach_embedded *program,
				  const char *name, reach_kernel **out, reach_error *err)
{
	reach_status status = REACH_OK;
	reach_program *built = NULL;
	struct embedded_kernel *e;

	if (CLEAR(err, out) || REQUIRE(err, context) || REQUIRE(err, program) || REQUIRE(err, name))
		return REACH_ERROR_ARGUMENT;
	for (e = context->embedded; e; e = e->next) {
		bool same = !memcmp(&e->embedded, program, sizeof(*program));

		if (same && !strcmp(e->name, name)) {
			*out = e->kernel;
			return REACH_OK;
		}
		built = same ? e->program : built;
	}
	e = calloc(1, sizeof(*e) + strlen(name) + 1);
	if (!e)
		return fail_memory(err);
	memcpy(e->name, name, strlen(name) + 1);
	e->embedded = *program;
	e->program = built;
	if (built)
		built->references++;
	else
		status = build(context, program, &e->program, err);
	if (!status)
		status = reach_kernel_create(e->program, name, &e->kernel, err);
	if (status) {
		embedded_free(e);
		return status;
	}
	e->next = context->embedded;
	context->embedded = e;
	*out = e->kernel;
	return REACH_OK;
}
