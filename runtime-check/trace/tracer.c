#include "runtime-check/trace/tracer.h"

#include <stdlib.h>
#include <string.h>

#include "passes/region/writer.h"

#define PAGE_BYTES ((size_t)REACH_PAGE_BYTES)

/* A larger log is not kept from one launch to the next. */
#define KEPT_LOG_BYTES ((size_t)256 << 20)

static const cJSON *field(const cJSON *object, const char *key)
{
	return cJSON_GetObjectItemCaseSensitive(object, key);
}

reach_status traced_program_open(struct traced_program *p, const struct build *build,
				 reach_error *err)
{
	p->context = build->context;
	p->device = build->devices[0];
	return variant_resolve(build, "traced", NULL, &p->variant, err);
}

static void drop_log(struct traced_program *p)
{
	if (p->log)
		clReleaseMemObject(p->log);
	p->log = NULL;
	p->log_size = 0;
}

void traced_program_free(struct traced_program *p)
{
	drop_log(p);
	if (p->program)
		clReleaseProgram(p->program);
	cJSON_Delete(p->variant);
	*p = (struct traced_program){0};
}

static reach_status complete(struct tracer *t, const cJSON *about, const char *name,
			     reach_error *err)
{
	const cJSON *object;
	cl_int code;

	t->objects = calloc(1 + cJSON_GetArraySize(field(about, "objects")), sizeof(*t->objects));
	t->records = calloc(1 + cJSON_GetArraySize(field(about, "objects")), sizeof(*t->records));
	if (!t->objects || !t->records)
		return fail_memory(err);
	t->objects[t->count++].name = "no buffer";
	cJSON_ArrayForEach (object, field(about, "objects"))
		t->objects[t->count++] = (struct traced_object){.name = object->child->string,
								.space = object->child->valueint};
	t->name = about->string;
	t->misses_local = cJSON_IsTrue(field(about, "misses_local"));
	t->uses_addresses = cJSON_IsTrue(field(about, "uses_addresses"));
	t->kernel = clCreateKernel(t->program->program, name, &code);
	if (opencl_status(code, "clCreateKernel", err) ||
	    CALL(err, clGetKernelInfo, t->kernel, CL_KERNEL_NUM_ARGS, sizeof(cl_uint),
		 &t->arg_count, NULL))
		return REACH_ERROR_OPENCL;
	t->arg_count--;
	return REACH_OK;
}

reach_status tracer_create(struct traced_program *p, const char *name, struct tracer **out,
			   reach_error *err)
{
	const cJSON *about = field(field(p->variant, "kernels"), name);
	const char *obstacle =
		about ? cJSON_GetStringValue(field(about, "obstacle")) : "it is not in the source";
	reach_status status;

	*out = NULL;
	if (obstacle)
		return fail(err, REACH_ERROR_CHECK, "kernel '%s' cannot be traced: %s", name,
			    obstacle);
	status = p->program ? REACH_OK
			    : program_build(p->context, p->device,
					    cJSON_GetStringValue(field(p->variant, "source")),
					    cJSON_GetStringValue(field(p->variant, "options")),
					    &p->program, err);
	if (status)
		return status;
	*out = calloc(1, sizeof(**out));
	if (!*out)
		return fail_memory(err);
	(*out)->program = p;
	status = complete(*out, about, name, err);
	if (status) {
		tracer_free(*out);
		*out = NULL;
	}
	return status;
}

void tracer_free(struct tracer *t)
{
	if (!t)
		return;
	for (int i = 0; i < 2 * t->count; i++)
		region_free(&t->objects[i / 2].bytes[i % 2]);
	if (t->kernel)
		clReleaseKernel(t->kernel);
	free(t->objects);
	free(t->records);
	free(t);
}

reach_status tracer_set_arg(struct tracer *t, cl_uint index, size_t size, const void *value,
			    size_t buffer_size, reach_error *err)
{
	struct traced_object *o;
	bool is_buffer;

	if (index >= t->arg_count || (int)index + 1 >= t->count)
		return fail(err, REACH_ERROR_ARGUMENT, "the traced kernel has no argument %u",
			    index);
	if (CALL(err, clSetKernelArg, t->kernel, index, size, value))
		return REACH_ERROR_OPENCL;
	o = &t->objects[1 + index];
	is_buffer = o->space == SPACE_GLOBAL || o->space == SPACE_CONSTANT;
	o->buffer = is_buffer && value ? *(const cl_mem *)value : NULL;
	o->size = o->buffer ? buffer_size : o->space == SPACE_LOCAL ? size : 0;
	return REACH_OK;
}

static size_t whole_pages(size_t bytes)
{
	return (bytes + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
}

/* Sets the records, and returns the log's size. */
static size_t lay_out(struct tracer *t)
{
	size_t end = whole_pages(t->count * sizeof(*t->records));

	for (int i = 0; i < t->count; i++) {
		const struct traced_object *o = &t->objects[i];
		struct reach_object *record = &t->records[i];
		size_t bytes = i ? o->buffer ? (o->size + 3) / 4 : 0
				 : (size_t)cJSON_GetNumberValue(field(t->program->variant, "room"));

		*record = (struct reach_object){.tag = i, .size = o->size, .first = {~0U, ~0U}};
		for (int k = i; k > 0; k--)
			if (t->objects[k].buffer == o->buffer && t->objects[k].space == o->space)
				record->tag = k;
		for (int kind = READS; kind <= WRITES; kind++) {
			record->map[kind] = end;
			end += whole_pages(bytes);
		}
	}
	return end;
}

/* The queue may be out of order, so each command is waited for. */
static reach_status await(reach_status enqueued, const cl_event *event, reach_error *err)
{
	if (enqueued)
		return enqueued;
	enqueued = CALL(err, clWaitForEvents, 1, event);
	clReleaseEvent(*event);
	return enqueued;
}

static reach_status clear(struct tracer *t, cl_command_queue queue, size_t offset, size_t size,
			  reach_error *err)
{
	cl_event done;

	return await(CALL(err, clEnqueueFillBuffer, queue, t->program->log, (cl_uint[16]){0},
			  16 * sizeof(cl_uint), offset, size, 0, NULL, &done),
		     &done, err);
}

static reach_status prepare_log(struct tracer *t, cl_command_queue queue, reach_error *err)
{
	struct traced_program *p = t->program;
	size_t size = lay_out(t);
	cl_event done;
	cl_int code;

	if (size > p->log_size) {
		drop_log(p);
		p->log = clCreateBuffer(p->context, CL_MEM_READ_WRITE, size, NULL, &code);
		if (opencl_status(code, "clCreateBuffer", err) || clear(t, queue, 0, size, err))
			return REACH_ERROR_OPENCL;
		p->log_size = size;
	}
	if (CALL(err, clSetKernelArg, t->kernel, t->arg_count, sizeof(cl_mem), &p->log))
		return REACH_ERROR_OPENCL;
	return await(CALL(err, clEnqueueWriteBuffer, queue, p->log, CL_FALSE, 0,
			  t->count * sizeof(*t->records), t->records, 0, NULL, &done),
		     &done, err);
}

reach_status tracer_enqueue(struct tracer *t, cl_command_queue queue, const reach_range *range,
			    cl_uint wait_count, const cl_event *wait_list, cl_event *event,
			    reach_error *err)
{
	reach_status status = prepare_log(t, queue, err);

	if (!status)
		status = CALL(err, clEnqueueNDRangeKernel, queue, t->kernel, range->dims,
			      range->offset, range->global, range->local[0] ? range->local : NULL,
			      wait_count, wait_list, event);
	if (status)
		drop_log(t->program);
	return status;
}

/* The low halves of eight bytes, side by side. */
static uint64_t packed(uint64_t halves)
{
	halves = (halves | halves >> 4) & 0x00ff00ff00ff00ff;
	halves = (halves | halves >> 8) & 0x0000ffff0000ffff;
	return (halves | halves >> 16) & 0xffffffff;
}

/* The map begins at the buffer's byte "start". */
static void add_runs(struct writer *w, const uint64_t *map, size_t count, int64_t start)
{
	for (size_t i = 0; i < count; i += 2, start += 64) {
		for (uint64_t rest = packed(map[i]) | packed(map[i + 1]) << 32; rest;) {
			uint64_t carried = rest + (rest & -rest);

			writer_solid(w, start + __builtin_ctzll(rest),
				     start + (carried ? __builtin_ctzll(carried) : 64));
			rest &= carried;
		}
	}
}

static reach_status read_map(struct tracer *t, cl_command_queue queue, int place, int kind,
			     reach_error *err)
{
	const struct reach_object *record = &t->records[place];
	size_t skipped = record->first[kind] * PAGE_BYTES, offset = record->map[kind] + skipped;
	size_t size = (record->last[kind] + 1) * PAGE_BYTES - skipped;
	struct writer w = writer_open(&t->objects[place].bytes[kind]);
	cl_mem log = t->program->log;
	cl_event done;
	cl_int code;
	void *bits;

	if (record->first[kind] > record->last[kind])
		return REACH_OK;
	bits = clEnqueueMapBuffer(queue, log, CL_TRUE, CL_MAP_READ, offset, size, 0, NULL, NULL,
				  &code);
	if (code)
		return opencl_status(code, "clEnqueueMapBuffer", err);
	add_runs(&w, bits, size / sizeof(uint64_t), 4 * (int64_t)skipped);
	writer_close(&w);
	if (await(CALL(err, clEnqueueUnmapMemObject, queue, log, bits, 0, NULL, &done), &done,
		  err) ||
	    clear(t, queue, offset, size, err))
		return REACH_ERROR_OPENCL;
	return w.out->failed ? fail_memory(err) : REACH_OK;
}

reach_status tracer_collect(struct tracer *t, cl_command_queue queue, cl_event event,
			    reach_error *err)
{
	struct traced_program *p = t->program;
	size_t header_size = t->records[0].map[WRITES];
	reach_status status = CALL(err, clEnqueueReadBuffer, queue, p->log, CL_TRUE, 0,
				   t->count * sizeof(*t->records), t->records, 1, &event, NULL);

	/* Another kernel may have a map where this one had its records and its room. */
	header_size += header_size - t->records[0].map[READS];
	if (!status)
		status = clear(t, queue, 0, header_size, err);
	for (int i = 2; i < 2 * t->count && !status; i++)
		status = read_map(t, queue, i / 2, i % 2, err);
	if (status || p->log_size > KEPT_LOG_BYTES)
		drop_log(p);
	return status;
}
