/* clreach footprint */
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "reports/reports.h"

static const char help[] =
	"Usage: clreach footprint FILE...|SUMMARY.json --kernel NAME --global X[,Y[,Z]] "
	"[OPTION]...\n"
	"Lists the bytes that one launch reads and writes.\n"
	"\n"
	"  --kernel NAME         may be left out if there is only one\n"
	"  --global, --local, --offset X[,Y[,Z]]\n"
	"                        the range; without --local the answer holds for any local size\n"
	"  --groups LO:HI[,...]  only these half-open ranges of work-groups\n"
	"  --arg NAME=VALUE      a number, a vector's numbers with commas, or hex: and its bytes;\n"
	"                        NAME may be an index\n"
	"  --size NAME=BYTES     of a buffer, which is NULL at 0, or of a local argument\n"
	"  -I DIR, -D NAME[=VALUE], -U NAME, -cl-..., --options STRING\n"
	"                        build options\n"
	"  -o, --output FILE     write there, not to standard output\n"
	"  --format json|text    JSON (the default), or a table\n"
	"\n"
	"Examples:\n"
	"  clreach footprint blur.cl --kernel blur --global 48,32 --arg w=37 --size in=4292\n"
	"  clreach footprint blur.json --global 48,32 --local 16,8 --groups 0:2,1:4 --arg w=37\n";

enum {
	OPTION_KERNEL = OPTION_OWN,
	OPTION_GLOBAL,
	OPTION_LOCAL,
	OPTION_OFFSET,
	OPTION_GROUPS,
	OPTION_ARG,
	OPTION_SIZE
};

static const struct option table[] = {COMMON_OPTIONS,
				      {"kernel", required_argument, NULL, OPTION_KERNEL},
				      {"global", required_argument, NULL, OPTION_GLOBAL},
				      {"local", required_argument, NULL, OPTION_LOCAL},
				      {"offset", required_argument, NULL, OPTION_OFFSET},
				      {"groups", required_argument, NULL, OPTION_GROUPS},
				      {"arg", required_argument, NULL, OPTION_ARG},
				      {"size", required_argument, NULL, OPTION_SIZE},
				      {0}};

static struct binding read_options(struct command *c)
{
	struct binding b = {0};

	for (int option; (option = next_option(c)) >= 0;) {
		switch (option) {
		case OPTION_KERNEL:
			c->request.kernel = optarg;
			break;
		case OPTION_GLOBAL:
			b.global = optarg;
			break;
		case OPTION_LOCAL:
			b.local = optarg;
			break;
		case OPTION_OFFSET:
			b.offset = optarg;
			break;
		case OPTION_GROUPS:
			b.groups = optarg;
			break;
		case OPTION_ARG:
			PUSH(&c->arena, b.args, b.arg_count, optarg);
			break;
		default:
			PUSH(&c->arena, b.sizes, b.size_count, optarg);
		}
	}
	if (!b.global)
		quit(EXIT_WRONG_CALL, "--global is missing");
	return b;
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

static void load(struct command *c, struct summary *s)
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

static void require_sizes(const struct launch *l)
{
	for (int i = 0; i < l->model->object_count; i++) {
		const struct footprint *f = &l->footprints[i];
		const char *name = l->model->objects[i].name;

		if (l->model->objects[i].space != SPACE_LOCAL && f->size == BUFFER_LIMIT &&
		    MAX(region_end(f->may[READS]), region_end(f->may[WRITES])) > BUFFER_LIMIT / 2)
			quit(EXIT_WRONG_CALL,
			     "the footprint depends on the size of '%s': give --size %s=BYTES",
			     name, name);
	}
}

static void report(const struct command *c, struct launch *l)
{
	cJSON *document = footprint_json(l);
	struct output out;
	char *json;

	output_open(&out);
	if (c->as_text) {
		print_footprint(out.stream, document);
	} else {
		json = cJSON_Print(document);
		fprintf(out.stream, "%s\n", json);
		free(json);
	}
	output_close(&out, c->output);
	cJSON_Delete(document);
}

int footprint_command(struct command *c)
{
	const struct model *model;
	struct summary summary;
	struct geometry geometry;
	struct binding binding;
	struct launch *launch;
	reach_error err;

	c->help = help;
	c->table = table;
	binding = read_options(c);
	load(c, &summary);
	protect_inputs(c, c->output);
	model = summary.kernels;
	if (!c->request.kernel && summary.kernel_count != 1)
		quit(EXIT_WRONG_CALL, "--kernel is missing, and there are %d kernels",
		     summary.kernel_count);
	if (c->request.kernel)
		must(summary_find(&summary, c->request.kernel, &model, &err), &err);
	launch = launch_create(model, &effort_thorough);
	if (!launch)
		quit(EXIT_REFUSED, "out of memory");
	geometry = bind_geometry(&binding, model);
	bind_arguments(&binding, launch, &c->arena);
	must(launch_evaluate(launch, &geometry, &err), &err);
	require_sizes(launch);
	report(c, launch);
	launch_free(launch);
	summary_free(&summary);
	return 0;
}
