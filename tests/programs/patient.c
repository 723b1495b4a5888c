/* A plain OpenCL program for `clreach run`. It acts out its arguments, and prints a checksum. */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/host.h"
#include "passes/base/file.h"

enum { COUNT = 16384, GROUP = 16 };
#define BYTES (COUNT * sizeof(int))

struct stage {
	struct host host;
	cl_program program;
	cl_mem in, out;
	size_t items, local;
	int values[COUNT];
};

static char *source;

static cl_mem buffer(const struct stage *s, cl_mem_flags flags)
{
	return clCreateBuffer(
		s->host.context, flags, BYTES,
		flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR) ? (void *)s->values : NULL,
		NULL);
}

static cl_program from_source(const struct stage *s, const char *text)
{
	return clCreateProgramWithSource(s->host.context, 1, &text, NULL, NULL);
}

static void replace(cl_mem *mem, cl_mem by)
{
	clReleaseMemObject(*mem);
	*mem = by;
}

static void use(struct stage *s, cl_program program, bool build)
{
	if (s->program)
		clReleaseProgram(s->program);
	s->program = program;
	if (build)
		CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
}

static void launch(struct stage *s, const char *name, int value, cl_event gate)
{
	cl_kernel kernel = clCreateKernel(s->program, name, NULL);

	CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &s->in));
	CHECK(clSetKernelArg(kernel, 1, sizeof(cl_mem), &s->out));
	CHECK(clSetKernelArg(kernel, 2, sizeof(int), &value));
	if (clEnqueueNDRangeKernel(s->host.queue, kernel, 1, NULL, &s->items,
				   s->local ? &s->local : NULL, gate != NULL, gate ? &gate : NULL,
				   NULL))
		puts("refused");
	clReleaseKernel(kernel);
}

/* Each quarter of a new input gets its values in another way. */
static void patchwork(struct stage *s, int quarters)
{
	cl_mem pieces = buffer(s, 0);
	cl_command_queue queue = s->host.queue;
	int *mapped = clEnqueueMapBuffer(queue, pieces, CL_TRUE, CL_MAP_WRITE, 0, BYTES / 4, 0,
					 NULL, NULL, NULL);

	memset(mapped, 0, BYTES / 4);
	CHECK(clEnqueueUnmapMemObject(queue, pieces, mapped, 0, NULL, NULL));
	CHECK(clEnqueueFillBuffer(queue, pieces, &(int){3}, sizeof(int), BYTES / 4, BYTES / 4, 0,
				  NULL, NULL));
	CHECK(clEnqueueCopyBuffer(queue, s->in, pieces, 0, BYTES / 2, BYTES / 4, 0, NULL, NULL));
	CHECK(clEnqueueWriteBufferRect(queue, pieces, CL_TRUE, (size_t[]){0, 192, 0},
				       (size_t[3]){0}, (size_t[]){quarters == 4 ? 256 : 128, 64, 1},
				       256, 0, 256, 0, s->values, 0, NULL, NULL));
	replace(&s->in, pieces);
}

/* Two overlapping windows on the input. */
static void windows(struct stage *s)
{
	replace(&s->out, clCreateSubBuffer(s->in, 0, CL_BUFFER_CREATE_TYPE_REGION,
					   &(cl_buffer_region){1024, BYTES - 1024}, NULL));
	s->items = COUNT / 2;
}

static void link_parts(struct stage *s)
{
	cl_program header = from_source(s, "#define FAR 100000\n"),
		   parts[] = {from_source(s, "int twice(int i) { return 2 * i; }"),
			      from_source(s, "#include \"sub/far.h\"\nint twice(int);\nkernel void "
					     "copy(global int *in, global int *out, int on) {\n"
					     "out[get_global_id(0)] = twice(in[on ? "
					     "get_global_id(0) + 1 + FAR % 10 : 0]); }")};

	for (int i = 0; i < 2; i++)
		CHECK(clCompileProgram(parts[i], 0, NULL, NULL, 1, &header,
				       (const char *[]){"sub/far.h"}, NULL, NULL));
	use(s, clLinkProgram(s->host.context, 0, NULL, NULL, 2, parts, NULL, NULL, NULL), false);
	clReleaseProgram(header);
	clReleaseProgram(parts[0]);
	clReleaseProgram(parts[1]);
}

static void binary(struct stage *s, bool saves)
{
	char *bytes = NULL;
	size_t size = 0;

	if (saves) {
		CHECK(clGetProgramInfo(s->program, CL_PROGRAM_BINARY_SIZES, sizeof(size), &size,
				       NULL));
		bytes = malloc(size);
		CHECK(clGetProgramInfo(s->program, CL_PROGRAM_BINARIES, sizeof(bytes), &bytes,
				       NULL));
		MUST(file_write("binary", bytes, size, 0600, &host_error));
	} else {
		MUST(file_read("binary", &bytes, &size, &host_error));
		use(s,
		    clCreateProgramWithBinary(s->host.context, 1, &s->host.device, &size,
					      (const unsigned char **)&bytes, NULL, NULL),
		    true);
	}
	free(bytes);
}

static void gated_copy(struct stage *s)
{
	cl_event gate = clCreateUserEvent(s->host.context, NULL);

	launch(s, "copy", 0, gate);
	CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
	clReleaseEvent(gate);
}

static void download(struct stage *s)
{
	unsigned sum = 0;

	CHECK(clEnqueueReadBuffer(s->host.queue, s->out, CL_TRUE, 0,
				  s->items > 1 ? BYTES : sizeof(int), s->values, 0, NULL, NULL));
	for (size_t i = 0; i < s->items; i++)
		sum = 31 * sum + s->values[i];
	printf("sum %u\n", sum);
}

/* WORD or WORD=NUMBER. Any other word is a kernel to launch. */
static void act(struct stage *s, const char *text)
{
	char word[32];
	int value = strchr(text, '=') ? (int)strtol(strchr(text, '=') + 1, NULL, 0) : 0;

	snprintf(word, sizeof(word), "%.*s", (int)strcspn(text, "="), text);
	if (!strcmp(word, "in") || !strcmp(word, "out"))
		replace(*word == 'i' ? &s->in : &s->out, buffer(s, value));
	else if (!strcmp(word, "items") || !strcmp(word, "local"))
		*(*word == 'i' ? &s->items : &s->local) = value;
	else if (!strcmp(word, "patchwork"))
		patchwork(s, value);
	else if (!strcmp(word, "windows"))
		windows(s);
	else if (!strcmp(word, "link"))
		link_parts(s);
	else if (!strcmp(word, "save") || !strcmp(word, "load"))
		binary(s, *word == 's');
	else if (!strcmp(word, "gated"))
		gated_copy(s);
	else if (!strcmp(word, "download"))
		download(s);
	else if (!strcmp(word, "kill"))
		raise(value);
	else if (!strcmp(word, "exit"))
		exit(value);
	else
		launch(s, word, value, NULL);
}

/* In a context of its own. */
static void *perform(void *words)
{
	struct stage s = {.host = host_open(), .items = COUNT, .local = GROUP};

	for (int i = 0; i < COUNT; i++)
		s.values[i] = i;
	s.in = buffer(&s, CL_MEM_COPY_HOST_PTR);
	s.out = buffer(&s, 0);
	use(&s, from_source(&s, source), true);
	for (char **word = words; *word; word++)
		act(&s, *word);
	CHECK(clFinish(s.host.queue));
	clReleaseMemObject(s.in);
	clReleaseMemObject(s.out);
	clReleaseProgram(s.program);
	host_close(&s.host);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[4];
	struct host first = host_open(); /* some drivers cannot start in two threads at once */

	MUST(file_read(KERNELS, &source, NULL, &host_error));
	if (argc > 1 && !strcmp(argv[1], "threads")) {
		for (int i = 0; i < 4; i++)
			pthread_create(&threads[i], NULL, perform, argv + 2);
		for (int i = 0; i < 4; i++)
			pthread_join(threads[i], NULL);
	} else {
		perform(argv + 1);
	}
	host_close(&first);
	return 0;
}
