/* The calls that make buffers and move their bytes. */
#include "runtime-check/layer/calls.h"

#include "passes/region/box.h"

#define WAITS cl_uint wait_count, const cl_event *wait_list, cl_event *event
#define WAITED wait_count, wait_list, event

static region bytes;

static const region *range_of(size_t offset, size_t size)
{
	region_set_range(&bytes, (int64_t)offset, (int64_t)(offset + size));
	return &bytes;
}

static const region *rect_of(const size_t *origin, const size_t *extent, size_t row, size_t slice)
{
	struct box box;

	row = row ? row : extent[0];
	slice = slice ? slice : extent[1] * row;
	box = (struct box){
		(int64_t)(origin[0] + origin[1] * row + origin[2] * slice),
		(int64_t)extent[0],
		2,
		{{(int64_t)extent[1], (int64_t)row}, {(int64_t)extent[2], (int64_t)slice}}};
	if (extent[0] && extent[1] && extent[2])
		region_set_box(&bytes, &box, NULL);
	else
		region_clear(&bytes);
	return &bytes;
}

static void note(cl_mem buffer, enum flow flow, const region *r)
{
	memory_flow(memory_find(buffer), flow, r, r);
}

static void share(cl_mem buffer)
{
	struct memory *m = memory_find(buffer);

	if (m)
		m->root->is_opaque = true;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *code)
{
	cl_mem made = next()->clCreateBuffer(context, flags, size, host, code);

	OBSERVE(made, memory_create(made, NULL, 0, size, flags));
	return made;
}

/* A property may import memory that has values. */
cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties,
				    cl_mem_flags flags, size_t size, void *host, cl_int *code)
{
	cl_mem made =
		next()->clCreateBufferWithProperties(context, properties, flags, size, host, code);

	OBSERVE(made, memory_create(made, NULL, 0, size, flags),
		share(properties && *properties ? made : NULL));
	return made;
}

cl_mem clCreateSubBuffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
			 const void *info, cl_int *code)
{
	cl_mem made = next()->clCreateSubBuffer(parent, flags, type, info, code);
	const cl_buffer_region *part = info;

	OBSERVE(made && type == CL_BUFFER_CREATE_TYPE_REGION,
		memory_create(made, parent, part->origin, part->size, flags));
	return made;
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *format,
		     const cl_image_desc *about, void *host, cl_int *code)
{
	cl_mem made = next()->clCreateImage(context, flags, format, about, host, code);

	OBSERVE(made, share(about->buffer));
	return made;
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties *properties,
				   cl_mem_flags flags, const cl_image_format *format,
				   const cl_image_desc *about, void *host, cl_int *code)
{
	cl_mem made = next()->clCreateImageWithProperties(context, properties, flags, format, about,
							  host, code);

	OBSERVE(made, share(about->buffer));
	return made;
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
			   size_t size, void *host, WAITS)
{
	cl_int code =
		next()->clEnqueueReadBuffer(queue, buffer, blocks, offset, size, host, WAITED);

	OBSERVE(!code, note(buffer, FLOW_DOWNLOAD, range_of(offset, size)));
	return code;
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
			    size_t size, const void *host, WAITS)
{
	cl_int code =
		next()->clEnqueueWriteBuffer(queue, buffer, blocks, offset, size, host, WAITED);

	OBSERVE(!code, note(buffer, FLOW_UPLOAD, range_of(offset, size)));
	return code;
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
			       const size_t *origin, const size_t *host_origin,
			       const size_t *extent, size_t row, size_t slice, size_t host_row,
			       size_t host_slice, void *host, WAITS)
{
	cl_int code =
		next()->clEnqueueReadBufferRect(queue, buffer, blocks, origin, host_origin, extent,
						row, slice, host_row, host_slice, host, WAITED);

	OBSERVE(!code, note(buffer, FLOW_DOWNLOAD, rect_of(origin, extent, row, slice)));
	return code;
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
				const size_t *origin, const size_t *host_origin,
				const size_t *extent, size_t row, size_t slice, size_t host_row,
				size_t host_slice, const void *host, WAITS)
{
	cl_int code =
		next()->clEnqueueWriteBufferRect(queue, buffer, blocks, origin, host_origin, extent,
						 row, slice, host_row, host_slice, host, WAITED);

	OBSERVE(!code, note(buffer, FLOW_UPLOAD, rect_of(origin, extent, row, slice)));
	return code;
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
			   size_t to_offset, size_t size, WAITS)
{
	cl_int code =
		next()->clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset, size, WAITED);

	OBSERVE(!code, note(from, FLOW_READ, range_of(from_offset, size)),
		note(to, FLOW_WRITE, range_of(to_offset, size)));
	return code;
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to,
			       const size_t *from_origin, const size_t *to_origin,
			       const size_t *extent, size_t from_row, size_t from_slice,
			       size_t to_row, size_t to_slice, WAITS)
{
	cl_int code =
		next()->clEnqueueCopyBufferRect(queue, from, to, from_origin, to_origin, extent,
						from_row, from_slice, to_row, to_slice, WAITED);

	OBSERVE(!code, note(from, FLOW_READ, rect_of(from_origin, extent, from_row, from_slice)),
		note(to, FLOW_WRITE, rect_of(to_origin, extent, to_row, to_slice)));
	return code;
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
			   size_t pattern_size, size_t offset, size_t size, WAITS)
{
	cl_int code = next()->clEnqueueFillBuffer(queue, buffer, pattern, pattern_size, offset,
						  size, WAITED);

	OBSERVE(!code, note(buffer, FLOW_WRITE, range_of(offset, size)));
	return code;
}

static const region *pixels_of(cl_mem image, const size_t *extent, size_t offset)
{
	size_t pixel = 0;

	return clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof(pixel), &pixel, NULL)
		       ? NULL
		       : range_of(offset, pixel * extent[0] * extent[1] * extent[2]);
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer,
				  const size_t *origin, const size_t *extent, size_t offset, WAITS)
{
	cl_int code = next()->clEnqueueCopyImageToBuffer(queue, image, buffer, origin, extent,
							 offset, WAITED);

	OBSERVE(!code, note(buffer, FLOW_WRITE, pixels_of(image, extent, offset)));
	return code;
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image,
				  size_t offset, const size_t *origin, const size_t *extent, WAITS)
{
	cl_int code = next()->clEnqueueCopyBufferToImage(queue, buffer, image, offset, origin,
							 extent, WAITED);

	OBSERVE(!code, note(buffer, FLOW_READ, pixels_of(image, extent, offset)));
	return code;
}

/* A map counts as a transfer only if it goes one way, and the buffer is not in host memory. */
static void note_map(cl_mem buffer, cl_map_flags flags, const region *r)
{
	struct memory *m = memory_find(buffer);
	bool moves = m && !(m->root->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR));

	if (moves && flags && (flags == CL_MAP_READ || !(flags & CL_MAP_READ)))
		memory_flow(m, flags == CL_MAP_READ ? FLOW_DOWNLOAD : FLOW_UPLOAD, r, r);
	else if (flags != CL_MAP_READ)
		memory_initialise(m, r);
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
			 size_t offset, size_t size, WAITS, cl_int *code)
{
	void *host = next()->clEnqueueMapBuffer(queue, buffer, blocks, flags, offset, size, WAITED,
						code);

	OBSERVE(host, note_map(buffer, flags, range_of(offset, size)));
	return host;
}

cl_int clEnqueueNativeKernel(cl_command_queue queue, void (*function)(void *), void *args,
			     size_t size, cl_uint count, const cl_mem *buffers, const void **places,
			     WAITS)
{
	cl_int code = next()->clEnqueueNativeKernel(queue, function, args, size, count, buffers,
						    places, WAITED);

	for (cl_uint i = 0; i < count; i++)
		OBSERVE(!code, share(buffers[i]));
	return code;
}
