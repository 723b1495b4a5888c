/* clreach check */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <fnmatch.h>
#include <stdlib.h>

#include "cli/cli.h"
#include "passes/base/file.h"
#include "passes/region/json.h"
#include "reports/json.h"
#include "reports/reports.h"
#include "runtime-check/trace/device.h"
#include "runtime-check/trace/tracer.h"

static const char help[] =
	"Usage: clreach check FILE... --kernel NAME --global X[,Y[,Z]] [OPTION]...\n"
	"Runs one launch traced on a device, and compares the trace with the summary.\n"
	"\n"
	"  --kernel, --global, --local, --offset, --arg, --size, --options, -I, -D, -U, -cl-...\n"
	"                        as for footprint; a buffer without a size ends with its "
	"footprint\n"
	"  --data NAME=FILE      a buffer's contents, and its size\n"
	"  --seed N              fill the other buffers with random values, not with zeros\n"
	"  --summary FILE        check this summary, not a fresh one\n"
	"  --device TEXT         the first device with that in its name (default: a GPU)\n"
	"  -o, --output FILE     write there, not to standard output\n"
	"  --format text|json\n"
	"\n"
	"Exit status 1 if the summary is unsound, or an access leaves its buffer.\n"
	"\n"
	"Examples:\n"
	"  clreach check blur.cl --global 640,480 --arg width=640 --arg height=480\n"
	"  clreach check spmv.cl --global 4096 --data columns=columns.bin --size x=16384 --seed "
	"1\n";

enum { OPTION_DATA = OPTION_AFTER_LAUNCH, OPTION_SEED, OPTION_SUMMARY, OPTION_DEVICE };
enum { IMAGE_EDGE = 64 };

static const struct option table[] = {LAUNCH_OPTIONS,
				      {"data", required_argument, NULL, OPTION_DATA},
				      {"seed", required_argument, NULL, OPTION_SEED},
				      {"summary", required_argument, NULL, OPTION_SUMMARY},
				      {"device", required_argument, NULL, OPTION_DEVICE},
				      {0}};

struct check {
	struct command *c;
	struct binding binding;
	const char **data, *seed, *stored, *wanted;
	int data_count;
	struct device device;
	struct launch *launch;
	struct traced_program program;
	struct tracer *tracer;
	char **contents; /* for each argument, from a file */
	cl_mem *mems;
	cl_sampler sampler;
	reach_error err;
};

static void read_options(struct check *k)
{
	k->c->help = help;
	k->c->table = table;
	k->c->format = FORMAT_TEXT;
	for (int option; (option = next_launch_option(k->c, &k->binding)) >= 0;) {
		if (option == OPTION_DATA)
			PUSH(&k->c->arena, k->data, k->data_count, optarg);
		else
			*(option == OPTION_SEED	     ? &k->seed
			  : option == OPTION_SUMMARY ? &k->stored
						     : &k->wanted) = optarg;
	}
	if (k->seed && (!*k->seed || k->seed[strspn(k->seed, "0123456789")]))
		quit(EXIT_WRONG_CALL, "--seed takes a number, not '%s'", k->seed);
	if (k->binding.groups)
		quit(EXIT_WRONG_CALL, "check runs all work-groups, so it takes no --groups");
}

/* The program as one text, and its options. */
static struct build read_program(struct check *k)
{
	struct command *c = k->c;
	struct options options = {0};
	struct reply reply;
	size_t size;
	char *first = read_first_file(c, &size);
	struct build build = {0};

	c->request.flat = true;
	reply = run_analyzer(c);
	if (!field(reply.about, "flat"))
		quit(EXIT_WRONG_CALL, "check needs OpenCL C, not LLVM IR");
	options_parse(&options, c->request.options, &c->arena);
	build.options = options_passed(&options, &c->arena);
	build.source = arena_printf(&c->arena, "%s%s",
				    line_directive(&c->arena, 1, basename(c->request.paths[0])),
				    text(reply.about, "flat"));
	reply_free(&reply);
	free(first);
	return build;
}

static void read_data(struct check *k)
{
	const struct model *m = k->launch->model;

	k->contents = NEW(&k->c->arena, char *, m->arg_count);
	for (int i = 0; i < k->data_count; i++) {
		const char *path = k->data[i];
		int arg = named_arg(m, "--data", &path);
		size_t size;

		if (m->args[arg].kind != ARG_BUFFER || k->contents[arg])
			quit(EXIT_WRONG_CALL,
			     "--data is given once, for a buffer, and not for '%s' here",
			     m->args[arg].name);
		must(file_read(path, &k->contents[arg], &size, &k->err), &k->err);
		note_input(k->c, path);
		launch_set_size(k->launch, arg, (int64_t)size);
		PUSH(&k->c->arena, k->binding.sizes, k->binding.size_count,
		     arena_printf(&k->c->arena, "%d=%zu", arg, size));
	}
}

/* A buffer without a size ends where its footprint does. */
static void choose_sizes(struct check *k, const struct geometry *g)
{
	struct launch *l = k->launch;

	require_sizes(l, true);
	for (int i = 0; i < l->model->object_count; i++) {
		const struct footprint *f = &l->footprints[i];

		if (f->size == BUFFER_LIMIT)
			launch_set_size(
				l, l->model->objects[i].arg,
				MAX(MAX(region_end(f->may[READS]), region_end(f->may[WRITES])), 1));
	}
	must(launch_evaluate(l, g, &k->err), &k->err);
}

/* Reals are in [0, 1), and integers small enough to be indices or counts. */
static void fill(const struct check *k, int arg, char *bytes, size_t size)
{
	const char *type = k->launch->model->args[arg].base_type;
	size_t width = strstr(type, "char")				? 1
		       : strstr(type, "short")				? 2
		       : strstr(type, "long") || strstr(type, "double") ? 8
									: 4;

	srand48(strtol(k->seed, NULL, 10) * 1000 + arg);
	for (size_t at = 0; at + width <= size; at += width) {
		double real = drand48();

		memcpy(bytes + at,
		       strstr(type, "double")  ? (void *)&real
		       : strstr(type, "float") ? (void *)&(float){(float)real}
					       : &(uint64_t){(uint64_t)(256 * real)},
		       width);
	}
}

static cl_mem make_buffer(struct check *k, int arg, size_t size)
{
	char *bytes = k->contents[arg] ? k->contents[arg] : calloc(size, 1);
	cl_int code;
	cl_mem mem;

	if (!bytes)
		quit(EXIT_REFUSED, "there is no memory for the %zu bytes of '%s'", size,
		     k->launch->model->args[arg].name);
	if (k->seed && !k->contents[arg])
		fill(k, arg, bytes, size);
	mem = clCreateBuffer(k->device.context, CL_MEM_COPY_HOST_PTR, size, bytes, &code);
	must(opencl_status(code, "clCreateBuffer", &k->err), &k->err);
	free(bytes);
	return mem;
}

/* Its pixels are zeros. */
static cl_mem make_image(struct check *k, const struct arg *arg)
{
	cl_image_desc about = {.image_type = strstr(arg->base_type, "3d") ? CL_MEM_OBJECT_IMAGE3D
									  : CL_MEM_OBJECT_IMAGE2D,
			       .image_width = IMAGE_EDGE,
			       .image_height = IMAGE_EDGE,
			       .image_depth = IMAGE_EDGE};
	void *pixels = NEW(&k->c->arena, cl_float4, IMAGE_EDGE * IMAGE_EDGE * IMAGE_EDGE);
	cl_int code;
	cl_mem mem;

	if (fnmatch("image[23]d_t", arg->base_type, 0))
		quit(EXIT_REFUSED, "check cannot make a %s for '%s'; use `clreach run --trace`",
		     arg->type, arg->name);
	mem = clCreateImage(k->device.context, CL_MEM_COPY_HOST_PTR,
			    &(cl_image_format){CL_RGBA, CL_FLOAT}, &about, pixels, &code);
	must(opencl_status(code, "clCreateImage", &k->err), &k->err);
	return mem;
}

static void pass_arg(struct check *k, int i)
{
	const struct launch *l = k->launch;
	const struct arg *arg = &l->model->args[i];
	size_t bytes = l->object_of[i] < 0 ? 0 : l->footprints[l->object_of[i]].size,
	       size = sizeof(cl_mem);
	const void *value = &k->mems[i];

	if (arg->kind == ARG_VALUE || arg->kind == ARG_LOCAL) {
		value = arg->kind == ARG_VALUE ? k->binding.values[i] : NULL;
		size = arg->kind == ARG_VALUE ? (size_t)arg->size : bytes;
	} else if (arg->kind == ARG_SAMPLER) {
		k->sampler = k->sampler
				     ? k->sampler
				     : clCreateSampler(k->device.context, CL_FALSE,
						       CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, NULL);
		value = &k->sampler;
	} else {
		k->mems[i] = arg->kind != ARG_BUFFER ? make_image(k, arg)
			     : bytes		     ? make_buffer(k, i, bytes)
						     : NULL;
	}
	must(tracer_set_arg(k->tracer, i, size, value, bytes, &k->err), &k->err);
}

static void trace(struct check *k, const struct build *build, const struct geometry *g)
{
	const struct model *m = k->launch->model;
	reach_range range = {.dims = g->dims};
	cl_event done;

	for (int d = 0; d < g->dims; d++) {
		range.global[d] = g->global[d];
		range.local[d] = g->local[d] ? g->local[d] : m->required_local[d];
		range.offset[d] = g->offset[d];
	}
	must(traced_program_open(&k->program, build, &k->err), &k->err);
	must(tracer_create(&k->program, m->name, &k->tracer, &k->err), &k->err);
	if ((int)k->tracer->arg_count != m->arg_count)
		quit(EXIT_REFUSED, "the summary is of another kernel '%s' than the source",
		     m->name);
	k->mems = NEW(&k->c->arena, cl_mem, m->arg_count);
	for (int i = 0; i < m->arg_count; i++)
		pass_arg(k, i);
	must(tracer_enqueue(k->tracer, k->device.queue, &range, 0, NULL, &done, &k->err), &k->err);
	must(tracer_collect(k->tracer, k->device.queue, done, &k->err), &k->err);
	clReleaseEvent(done);
	for (int i = 0; i < m->arg_count; i++)
		if (k->mems[i])
			clReleaseMemObject(k->mems[i]);
	if (k->sampler)
		clReleaseSampler(k->sampler);
}

/* The launch's footprints, with the trace added. */
static cJSON *verdict_json(struct check *k)
{
	cJSON *document = footprint_json(k->launch), *buffer,
	      *faults = cJSON_AddArrayToObject(document, "faults"),
	      *outside = cJSON_AddArrayToObject(document, "outside");

	cJSON_AddStringToObject(document, "device", k->device.name);
	EACH (buffer, document, "buffers")
		for (int kind = READS; kind <= WRITES; kind++)
			add_region(cJSON_AddObjectToObject(field(buffer, kind_names[1 + kind]),
							   "traced"),
				   &k->tracer->objects[1 + number(buffer, "index")].bytes[kind]);
	for (int i = 0; i < k->launch->model->object_count; i++)
		if (tracer_compare(k->tracer, k->launch, i, &k->err))
			cJSON_AddItemToArray(faults, cJSON_CreateString(k->err.message));
	for (int i = 0; i < 2 * k->tracer->count; i++)
		if (tracer_refusal(k->tracer, i / 2, i % 2, &k->err))
			cJSON_AddItemToArray(outside, cJSON_CreateString(k->err.message));
	cJSON_AddBoolToObject(document, "sound", !faults->child);
	return document;
}

static int report(struct check *k)
{
	cJSON *document = verdict_json(k);
	bool failed = field(document, "faults")->child || field(document, "outside")->child;
	struct output out;

	(k->c->format == FORMAT_TEXT ? print_check : print_json)(output_open(&out), document);
	output_close(&out, k->c->output);
	cJSON_Delete(document);
	return failed ? EXIT_REFUSED : 0;
}

int check_command(struct command *c)
{
	struct check k = {.c = c};
	reach_summary *summary = NULL;
	struct geometry geometry;
	struct build build;
	int status;

	read_options(&k);
	build = read_program(&k);
	must(device_open(&k.device, k.wanted, &k.err), &k.err);
	build = (struct build){k.device.context, &k.device.id, 1, build.source, build.options};
	if (k.stored) {
		must(reach_summary_load(k.stored, &summary, &k.err), &k.err);
		note_input(c, k.stored);
	} else if (!(summary = summary_resolve(&build, NULL, &k.err))) {
		quit(EXIT_REFUSED, "%s", k.err.message);
	}
	k.launch = create_launch(c, &summary->summary);
	read_data(&k);
	protect_inputs(c, c->output);
	geometry = bind_launch(&k.binding, k.launch, &c->arena);
	choose_sizes(&k, &geometry);
	trace(&k, &build, &geometry);
	status = report(&k);
	tracer_free(k.tracer);
	traced_program_free(&k.program);
	launch_free(k.launch);
	reach_summary_free(summary);
	device_close(&k.device);
	return status;
}
