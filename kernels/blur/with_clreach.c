/* Level 1: the host keeps its buffers and its queue, and asks what to copy. */
#include <string.h>

#include "blur.clreach.h"
#include "problem.h"

void run_with_clreach(struct example *e)
{
	cl_mem buffers[] = {host_buffer(&e->host, e->sizes[IN]),
			    host_buffer(&e->host, e->sizes[OUT])};
	const reach_region *bytes;
	reach_summary *summary;
	reach_launch *launch;

	MUST(reach_summary_parse(embedded_blur.summary, strlen(embedded_blur.summary), &summary,
				 &host_error));
	MUST(reach_launch_create(summary, e->kernel, &launch, &host_error));
	MUST(reach_launch_set_buffer(launch, IN, buffers[IN], &host_error));
	MUST(reach_launch_set_buffer(launch, OUT, buffers[OUT], &host_error));
	MUST(reach_launch_set_arg(launch, 2, sizeof(int), &(int){WIDTH}, &host_error));
	MUST(reach_launch_set_arg(launch, 3, sizeof(int), &(int){HEIGHT}, &host_error));
	MUST(reach_launch_evaluate(launch, &region, 0, &host_error));

	for (int i = IN; i <= OUT; i++) {
		bytes = reach_launch_region(launch, i, REACH_SET_UPLOAD);
		MUST(reach_enqueue_upload(e->host.queue, buffers[i], e->arrays[i], bytes, NULL,
					  &host_error));
		e->moved += reach_region_bytes(bytes);
	}
	host_launch(&e->host, e->kernel, &region);
	bytes = reach_launch_region(launch, OUT, REACH_SET_WRITE);
	MUST(reach_enqueue_download(e->host.queue, buffers[OUT], e->arrays[OUT], bytes,
				    &(reach_options){.flags = REACH_BLOCKING}, &host_error));
	e->moved += reach_region_bytes(bytes);

	reach_launch_free(launch);
	reach_summary_free(summary);
	clReleaseMemObject(buffers[IN]);
	clReleaseMemObject(buffers[OUT]);
}
