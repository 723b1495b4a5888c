#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime-check/library/managed.h"

/* Some drivers cache a build by its source and options, and miss an edit to a header. */
static reach_status build(reach_program *p, reach_error *err)
{
	const struct origin *origin = p->summary ? &p->summary->summary.origin : NULL;
	bool has_headers = origin && origin->include_count && origin->flat_hash;
	reach_status status;
	char *options;

	if (asprintf(&options, "%s%s%s", p->options, has_headers ? " -DCLREACH_HEADERS_" : "",
		     has_headers ? hash_source(origin->flat_hash).hex : "") < 0)
		return fail_memory(err);
	status = program_build(p->context->context, p->context->device, p->source, options,
			       &p->program, err);
	free(options);
	return status;
}

reach_status reach_program_create(reach_context *context, const char *source, const char *options,
				  reach_summary *summary, reach_program **out, reach_error *err)
{
	reach_status status;
	reach_program *p;

	if (CLEAR(err, out) || REQUIRE(err, context) || REQUIRE(err, source))
		return REACH_ERROR_ARGUMENT;
	p = malloc(sizeof(*p));
	if (!p)
		return fail_memory(err);
	*p = (reach_program){.references = 1,
			     .context = context,
			     .source = strdup(skip_bom(source)),
			     .options = strdup(options ? options : "")};
	context->references++;
	if (p->source && p->options) {
		struct build source_build = {context->context, &context->device, 1, p->source,
					     p->options};

		p->summary = summary_resolve(&source_build, summary, &p->fallback);
		status = build(p, err);
		if (!status && context->flags & REACH_CHECK)
			status = traced_program_open(&p->traced, &source_build, err);
	} else {
		status = fail_memory(err);
	}
	if (status)
		reach_program_free(p);
	else
		*out = p;
	return status;
}

void reach_program_free(reach_program *program)
{
	if (!program || --program->references)
		return;
	if (program->program)
		clReleaseProgram(program->program);
	traced_program_free(&program->traced);
	reach_summary_free(program->summary);
	context_release(program->context);
	free(program->source);
	free(program->options);
	free(program);
}
