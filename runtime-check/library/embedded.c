/* The kernels of embedded programs, which a context builds on first use. Each thread gets its
 * own, so that it can set their arguments.
 */
#include <stdlib.h>
#include <string.h>

#include "runtime-check/library/program.h"

struct embedded_kernel {
	struct embedded_kernel *next;
	reach_embedded embedded;
	reach_program *program;
	reach_kernel *kernel;
	pthread_t user;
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

static reach_status find_or_add(reach_context *context, const reach_embedded *program,
				const char *name, reach_kernel **out, reach_error *err)
{
	reach_status status = REACH_OK;
	reach_program *built = NULL;
	struct embedded_kernel *e;

	for (e = context->embedded; e; e = e->next) {
		bool same = !memcmp(&e->embedded, program, sizeof(*program));

		if (same && pthread_equal(e->user, pthread_self()) && !strcmp(e->name, name)) {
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
	e->user = pthread_self();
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

reach_status reach_context_kernel(reach_context *context, const reach_embedded *program,
				  const char *name, reach_kernel **out, reach_error *err)
{
	reach_status status;

	if (CLEAR(err, out) || REQUIRE(err, context) || REQUIRE(err, program) || REQUIRE(err, name))
		return REACH_ERROR_ARGUMENT;
	pthread_mutex_lock(&context->embedded_lock);
	status = find_or_add(context, program, name, out, err);
	pthread_mutex_unlock(&context->embedded_lock);
	return status;
}
