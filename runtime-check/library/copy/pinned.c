#include "runtime-check/library/copy/pinned.h"

reach_status pinned_create(struct pinned *p, cl_context context, cl_command_queue queue,
			   size_t size, reach_error *err)
{
	cl_int code;

	*p = (struct pinned){
		queue, clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, size, NULL, &code), NULL};
	if (code)
		return opencl_status(code, "clCreateBuffer", err);
	p->bytes = clEnqueueMapBuffer(queue, p->mem, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0,
				      size, 0, NULL, NULL, &code);
	return opencl_status(code, "clEnqueueMapBuffer", err);
}

void pinned_free(struct pinned *p)
{
	cl_event done;

	if (p->bytes && !clEnqueueUnmapMemObject(p->queue, p->mem, p->bytes, 0, NULL, &done)) {
		await_event(done, "clEnqueueUnmapMemObject", NULL);
		clReleaseEvent(done);
	}
	if (p->mem)
		clReleaseMemObject(p->mem);
	*p = (struct pinned){0};
}
