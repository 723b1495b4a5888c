/* The sliced variant of a program, in which a part of a range sees the whole launch.
 *
 * Each function gets the vector of slice.cl as its last parameter. Before that, a kernel gets for
 * each buffer the offset at which its window starts, and moves the pointer back by that.
 */
#include <fnmatch.h>
#include <string.h>

#include "analyzer/rewrite/rewriter.h"
#include "passes/base/text.h"

EMBED(slice_functions, SOURCE_DIR "/analyzer/rewrite/slice.cl");

static void rebase(struct rewriter *r, const struct syntax_function *f,
		   const struct syntax_variable *v, int buffer)
{
	if (!*v->name || v->space != SPACE_GLOBAL)
		return;
	rewrite_replace(r, v->extent, arena_printf(r->arena, "reach_window%d", buffer));
	rewrite_declare(r, f,
			arena_printf(r->arena,
				     " __typeof__(reach_window%d) %s = (__global void *)((__global "
				     "char *)reach_window%d - reach_start%d);",
				     buffer, v->name, buffer, buffer));
}

static void visit_function(void *rewriter, const struct syntax_function *f)
{
	struct rewriter *r = rewriter;
	const char *starts = "";
	int buffers = 0;

	if (f->body)
		enter_function(&r->functions, f);
	for (int i = 0; f->is_kernel && i < f->param_count; i++) {
		if (!f->params[i].is_pointer || f->params[i].space == SPACE_LOCAL)
			continue;
		if (f->body)
			rebase(r, f, &f->params[i], buffers);
		starts = arena_printf(r->arena, "%slong reach_start%d, ", starts, buffers++);
	}
	function_of(&r->functions, f->identity)->object_count = buffers;
	rewrite_add_parameters(r, f, arena_printf(r->arena, "%sulong16 reach_slice", starts));
}

static void visit_call(void *rewriter, const struct syntax_call *c)
{
	struct rewriter *r = rewriter;
	const struct function *callee;
	const char *added = "reach_slice";

	if (!r->functions.current)
		return;
	if (starts_with(c->name, "atom") && c->arg_count &&
	    (!c->args->memory.name ||
	     !fnmatch("*@(float|double|half)*", c->args->memory.name, FNM_EXTMATCH)))
		r->functions.current->uses |= USES_REAL_ATOMICS;
	callee = note_call(&r->functions, c);
	if (callee) {
		for (int i = 0; i < callee->object_count; i++)
			added = arena_printf(r->arena, "0, %s", added);
	} else if (fnmatch("get_@(global_@(id|size|offset|linear_id)|group_id|num_groups)", c->name,
			   FNM_EXTMATCH)) {
		return;
	} else if (starts_with(r->text + c->call.extent.begin, c->name)) {
		rewrite_insert(r, c->call.extent.begin, "reach_");
		r->functions.current->uses |= strcmp(c->name, "get_global_id") ? USES_GEOMETRY : 0;
	} else {
		note_obstacle(&r->functions, arena_printf(r->arena, "'%s' in parentheses", c->name),
			      &c->call);
		return;
	}
	rewrite_add_arguments(r, c, added);
}

cJSON *sliced_variant(const struct program *p, struct arena *arena)
{
	struct rewriter r = {.arena = arena, .keeps_unrolling = true};
	cJSON *variant = cJSON_CreateObject(),
	      *kernels = cJSON_AddObjectToObject(variant, "kernels");

	rewriter_visit(&r, p,
		       (struct syntax_visitor){.function = visit_function, .call = visit_call});
	for (int i = 0; i < r.functions.count; i++) {
		struct function *f = r.functions.defined[i];
		cJSON *kernel = f->is_kernel ? describe_kernel(f, kernels) : NULL;

		if (!kernel)
			continue;
		cJSON_AddBoolToObject(kernel, "uses_geometry", f->uses & USES_GEOMETRY);
		cJSON_AddBoolToObject(kernel, "uses_real_atomics", f->uses & USES_REAL_ATOMICS);
	}
	rewriter_finish(&r, p, slice_functions, variant);
	return variant;
}
