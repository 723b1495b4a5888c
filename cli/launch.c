/* What the subcommands that take a launch share. */
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

int next_launch_option(struct command *c, struct binding *b)
{
	const char **texts[] = {&c->request.kernel, &b->global, &b->local, &b->offset, &b->groups};
	int option;

	while ((option = next_option(c)) >= 0 && option < OPTION_AFTER_LAUNCH) {
		if (option == OPTION_ARG)
			PUSH(&c->arena, b->args, b->arg_count, optarg);
		else if (option == OPTION_SIZE)
			PUSH(&c->arena, b->sizes, b->size_count, optarg);
		else
			*texts[option - OPTION_KERNEL] = optarg;
	}
	if (option < 0 && !b->global)
		quit(EXIT_WRONG_CALL, "--global is missing");
	return option;
}

static void check_options(struct command *c, const struct summary *s)
{
	struct options given = {0};

	options_parse(&given, c->request.options, &c->arena);
	if (c->request.path_count > 1)
		quit(EXIT_WRONG_CALL, "a summary must be the only file");
	if (given.word_count &&
	    strcmp(options_canonical(&given, &c->arena), s->origin.options) != 0)
		quit(EXIT_REFUSED, "%s was made with other build options: '%s'",
		     c->request.paths[0], s->origin.options);
}

void load_summary(struct command *c, struct summary *s)
{
	const char *path = c->request.paths[0], *dot = strrchr(path, '.'), *start;
	struct reply reply;
	reach_error err;
	size_t size;
	char *text;

	text = read_first_file(c, &size);
	start = skip_bom(text);
	if ((dot && !strcmp(dot, ".json")) || start[strspn(start, " \t\r\n")] == '{') {
		must(summary_read(s, text, size, path, &err), &err);
		check_options(c, s);
	} else {
		reply = run_analyzer(c);
		must(summary_read(s, reply.summary, strlen(reply.summary), path, &err), &err);
		reply_free(&reply);
	}
	free(text);
}

struct launch *create_launch(const struct command *c, const struct summary *s)
{
	const struct model *model = s->kernels;
	struct launch *launch;
	reach_error err;

	if (!c->request.kernel && s->kernel_count != 1)
		quit(EXIT_WRONG_CALL, "--kernel is missing, and there are %d kernels",
		     s->kernel_count);
	if (c->request.kernel)
		must(summary_find(s, c->request.kernel, &model, &err), &err);
	launch = launch_create(model, &effort_thorough);
	if (!launch)
		quit(EXIT_REFUSED, "out of memory");
	return launch;
}

void require_sizes(const struct launch *l, bool local)
{
	for (int i = 0; i < l->model->object_count; i++) {
		const struct footprint *f = &l->footprints[i];
		const char *name = l->model->objects[i].name;

		if ((local || l->model->objects[i].space != SPACE_LOCAL) &&
		    f->size == BUFFER_LIMIT &&
		    MAX(region_end(f->may[READS]), region_end(f->may[WRITES])) > BUFFER_LIMIT / 2)
			quit(EXIT_WRONG_CALL,
			     "the footprint depends on the size of '%s': give --size %s=BYTES",
			     name, name);
	}
}
