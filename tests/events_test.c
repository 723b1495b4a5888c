/* Work in the background: its events, its place in the queue, and several threads at once. */
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/faults.h"
#include "tests/managed.h"

enum { THREADS = 4, ROUNDS = 60, SHARE = COUNT / THREADS };

static const char add[] = KERNEL ") { out[get_global_id(0)] += in[get_global_id(0)]; }";

static cl_int state_of(cl_event event)
{
	cl_int state;

	CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(state), &state,
			     NULL));
	return state;
}

static void use_parts(const char *source, uint64_t count)
{
	use_kernel(source, NULL, NULL);
	assert_ok(reach_context_set(rig.context, REACH_PARTS_PER_LAUNCH, count, &host_error));
}

static void open_gate(cl_event gate, cl_int status)
{
	CHECK(clSetUserEventStatus(gate, status));
	clReleaseEvent(gate);
}

/* The calls return while the gate is shut, so none of them waits. */
static void nothing_waits_but_the_events(void **state)
{
	cl_event gate = clCreateUserEvent(host.context, NULL), launched, acquired, other;

	(void)state;
	use_parts(add, 4);
	assert_ok(launch(0, COUNT / 2, &(reach_options){0, 1, &gate, &launched}));
	assert_ok(reach_context_set(rig.context, REACH_PARTS_PER_LAUNCH, 0, &host_error));
	for (int i = 0; i < 5000; i++)
		assert_ok(launch(0, 64, NULL));
	assert_ok(reach_buffer_enqueue_acquire(rig.buffers[1], NULL, REACH_READ,
					       &(reach_options){.event = &acquired}, &host_error));
	assert_refused(launch(0, 64, NULL), REACH_ERROR_BUSY, "acquired");
	assert_ok(reach_buffer_acquire(rig.buffers[0], BYTES / 2, BYTES / 2, REACH_READ_WRITE,
				       &host_error));
	assert_ok(reach_buffer_enqueue_acquire(rig.buffers[0], NULL, REACH_READ,
					       &(reach_options){.event = &other}, &host_error));
	assert_int_equal(state_of(other), CL_COMPLETE);
	assert_true(state_of(launched) > CL_COMPLETE && state_of(acquired) > CL_COMPLETE);
	open_gate(gate, CL_COMPLETE);
	CHECK(clWaitForEvents(1, &acquired));
	assert_int_equal(state_of(launched), CL_COMPLETE);
	assert_int_equal(rig.arrays[1][63], 5001 * 63 - 1);
	assert_int_equal(rig.arrays[1][COUNT / 2 - 1], COUNT / 2 - 2);
	clReleaseEvent(launched);
	clReleaseEvent(acquired);
	clReleaseEvent(other);
}

static void a_failed_wait_fails_the_launch(void **state)
{
	cl_event gate = clCreateUserEvent(host.context, NULL), launched;

	(void)state;
	use_parts(add, 4);
	assert_ok(launch(0, COUNT, &(reach_options){REACH_TO_HOST, 1, &gate, &launched}));
	open_gate(gate, CL_OUT_OF_RESOURCES);
	assert_refused(reach_buffer_acquire(rig.buffers[1], 0, 4, REACH_READ, &host_error),
		       REACH_ERROR_OPENCL, "a command that was waited for");
	clWaitForEvents(1, &launched);
	assert_true(state_of(launched) < 0);
	assert_ok(reach_buffer_acquire(rig.buffers[0], 0, BYTES, REACH_READ, &host_error));
	assert_refused(reach_context_finish(rig.context, &host_error), REACH_ERROR_OPENCL,
		       "waited for");
	CHECK(clFinish(host.queue));
	assert_int_equal(rig.arrays[1][5], -1);
	clReleaseEvent(launched);
}

/* The image is written before the launch and read after it on the queue, and released at once. */
static void a_job_keeps_its_place_and_its_images(void **state)
{
	cl_image_desc shape = {
		.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 64, .image_height = 1};
	const size_t origin[3] = {0}, extent[3] = {64, 1, 1};
	cl_mem images[2];
	int pixels[64][4];

	(void)state;
	use_parts(KERNEL ", read_only image2d_t from, write_only image2d_t to) { int2 at = "
			 "(int2)(get_global_id(0), 0);\n"
			 "  write_imagei(to, at, read_imagei(from, at) + in[at.x]); }",
		  4);
	for (int i = 0; i < 2; i++) {
		images[i] =
			clCreateImage(host.context, 0, &(cl_image_format){CL_RGBA, CL_SIGNED_INT32},
				      &shape, NULL, NULL);
		assert_ok(reach_kernel_set_arg(rig.kernel, 2 + i, sizeof(cl_mem), &images[i],
					       &host_error));
	}
	for (int round = 1; round <= 3; round++) {
		CHECK(clEnqueueFillImage(host.queue, images[0], (int[]){100 * round, 0, 0, 0},
					 origin, extent, 0, NULL, NULL));
		assert_ok(reach_kernel_launch(rig.kernel, &(reach_range){1, {64}, {8}, {0}}, NULL,
					      &host_error));
	}
	clReleaseMemObject(images[0]);
	CHECK(clEnqueueReadImage(host.queue, images[1], CL_TRUE, origin, extent, 0, 0, pixels, 0,
				 NULL, NULL));
	assert_int_equal(pixels[63][0], 363);
	assert_int_equal(count_of(REACH_PARTS), 12);
	clReleaseMemObject(images[1]);
}

/* The launch needs the room, and is planned only after the loan has ended for the caller. */
static void a_loan_outlasts_earlier_jobs(void **state)
{
	cl_event gate = clCreateUserEvent(host.context, NULL);
	cl_mem mem;

	(void)state;
	use_parts(KERNEL ") { in[get_global_id(0)] += 1; }", 4);
	assert_ok(reach_context_set(rig.context, REACH_DEVICE_BUDGET, BYTES + 4096, &host_error));
	assert_ok(reach_kernel_set_buffer(rig.kernel, 1, NULL, &host_error));
	assert_ok(launch(0, COUNT, &(reach_options){0, 1, &gate, NULL}));
	assert_ok(
		reach_buffer_lend(rig.buffers[1], NULL, REACH_READ_WRITE, NULL, &mem, &host_error));
	CHECK(clEnqueueFillBuffer(host.queue, mem, &(int){42}, sizeof(int), 4, 4, 0, NULL, NULL));
	assert_ok(reach_buffer_reclaim(rig.buffers[1], NULL, &host_error));
	assert_ok(launch(0, COUNT, NULL));
	open_gate(gate, CL_COMPLETE);
	assert_memory_equal(result(), ((int[]){-1, 42, -1}), 3 * sizeof(int));
	assert_ok(reach_buffer_acquire(rig.buffers[0], 0, BYTES, REACH_READ, &host_error));
	assert_int_equal(rig.arrays[0][COUNT - 1], COUNT + 1);
}

static void an_event_follows_the_callers_commands(void **state)
{
	cl_event gates[2] = {clCreateUserEvent(host.context, NULL),
			     clCreateUserEvent(host.context, NULL)},
		 first, second;

	(void)state;
	use_parts(add, 2);
	assert_ok(launch(0, COUNT, &(reach_options){0, 1, &gates[0], &first}));
	CHECK(clEnqueueBarrierWithWaitList(host.queue, 1, &gates[1], NULL));
	assert_ok(launch(0, COUNT, &(reach_options){.event = &second}));
	open_gate(gates[0], CL_COMPLETE);
	CHECK(clWaitForEvents(1, &first));
	usleep(200000);
	assert_true(state_of(second) > CL_COMPLETE);
	open_gate(gates[1], CL_COMPLETE);
	assert_int_equal(result()[3], 5);
	clReleaseEvent(first);
	clReleaseEvent(second);
}

/* Returns NULL if all went well. */
static void *launch_and_open(void *gate)
{
	reach_error err;
	bool failed;

	usleep(200000);
	failed = reach_kernel_launch(rig.kernel, &(reach_range){1, {8}, {0}, {100}}, NULL, &err);
	return clSetUserEventStatus(gate, CL_COMPLETE) || failed ? gate : NULL;
}

static void an_acquisition_that_waits_holds_up_no_one(void **state)
{
	cl_event gate = clCreateUserEvent(host.context, NULL);
	pthread_t thread;
	void *failed;

	(void)state;
	use_parts(add, 0);
	assert_ok(launch(0, 8, NULL));
	CHECK(clEnqueueBarrierWithWaitList(host.queue, 1, &gate, NULL));
	assert_int_equal(pthread_create(&thread, NULL, launch_and_open, gate), 0);
	assert_ok(reach_buffer_acquire(rig.buffers[1], 0, 32, REACH_READ, &host_error));
	pthread_join(thread, &failed);
	assert_null(failed);
	assert_int_equal(rig.arrays[1][7], 6);
	assert_int_equal(result()[107], 106);
	clReleaseEvent(gate);
}

/* The second launch lacks the odd elements, and its upload is rounded over the even ones. */
static void an_upload_waits_for_the_download_before_it(void **state)
{
	static const char slow[] = KERNEL ") { uint i = get_global_id(0), v = 7;\n"
					  "  for (int k = 0; k < 300000; k++) v = v * 5 + in[0];\n"
					  "  out[2 * i] = v ? 7 : 0; }";
	reach_kernel *first;
	cl_event gate, done;

	(void)state;
	faults_pose_as_gpu(true);
	use_kernel(slow, NULL, NULL);
	first = rig.kernel;
	rig.kernel = NULL;
	use_kernel(KERNEL ") { out[get_global_id(0)] += 1; }", NULL, NULL);
	for (int in_jobs = 0; in_jobs < 2; in_jobs++) {
		reach_range range = {1, {64}, {1}, {in_jobs * 64}};

		gate = clCreateUserEvent(host.context, NULL);
		assert_ok(reach_context_set(rig.context, REACH_PARTS_PER_LAUNCH, 2 * in_jobs,
					    &host_error));
		assert_ok(launch(COUNT - 2, 2, &(reach_options){0, 1, &gate, NULL}));
		assert_ok(reach_context_set(rig.context, REACH_PARTS_PER_LAUNCH, 0, &host_error));
		assert_ok(reach_kernel_launch(
			first, &range,
			&(reach_options){REACH_TO_HOST, .event = in_jobs ? NULL : &done},
			&host_error));
		assert_ok(launch(in_jobs * 128, 128, NULL));
		open_gate(gate, CL_COMPLETE);
		assert_memory_equal(result() + in_jobs * 128, ((int[]){8, 0, 8, 0}),
				    4 * sizeof(int));
	}
	faults_pose_as_gpu(false);
	clReleaseEvent(done);
	reach_kernel_free(first);
}

static reach_embedded embedded = {add, "", NULL};

static reach_status take_turn(size_t first, int round, reach_error *err)
{
	reach_box share = {first * sizeof(int), SHARE * sizeof(int), 1, 0, 1, 0};
	reach_status status =
		reach_buffer_acquire_box(rig.buffers[0], &share, REACH_OVERWRITE, err);
	reach_kernel *kernel;
	cl_event ready;

	for (size_t at = first; at < first + SHARE && !status; at++)
		rig.arrays[0][at] = round;
	reach_buffer_release(rig.buffers[0]);
	if (status || reach_context_set(rig.context, REACH_PARTS_PER_LAUNCH, round % 4, err) ||
	    reach_context_kernel(rig.context, &embedded, "k", &kernel, err) ||
	    reach_kernel_set_buffer(kernel, 0, rig.buffers[0], err) ||
	    reach_kernel_set_buffer(kernel, 1, rig.buffers[1], err) ||
	    reach_kernel_launch(kernel, &(reach_range){1, {SHARE}, {64}, {first}}, NULL, err))
		return err->status;
	if (round % 3)
		return reach_buffer_acquire_box(rig.buffers[1], &share, REACH_READ, err);
	status = reach_buffer_enqueue_acquire(rig.buffers[1], &share, REACH_READ,
					      &(reach_options){.event = &ready}, err);
	if (!status) {
		clWaitForEvents(1, &ready);
		clReleaseEvent(ready);
	}
	return status;
}

/* Returns a complaint to be freed, or NULL. */
static void *use_share(void *first)
{
	reach_error err;

	for (int round = 1; round <= ROUNDS; round++) {
		if (take_turn(*(size_t *)first, round, &err))
			return strdup(err.message);
		for (size_t at = *(size_t *)first; at < *(size_t *)first + SHARE; at += 100)
			if (rig.arrays[1][at] != round * (round + 1) / 2 - 1)
				return strdup("a sum is wrong");
		reach_buffer_release(rig.buffers[1]);
	}
	return NULL;
}

static void threads_share_a_context(void **state)
{
	pthread_t threads[THREADS];
	size_t firsts[THREADS];
	void *complaints[THREADS];

	(void)state;
	write_text("add.cl", add);
	embedded.summary = run_command("analyze", "add.cl", "");
	assert_ok(reach_context_set(rig.context, REACH_DEVICE_BUDGET, BYTES, &host_error));
	for (int i = 0; i < THREADS; i++) {
		firsts[i] = (size_t)i * SHARE;
		assert_int_equal(pthread_create(&threads[i], NULL, use_share, &firsts[i]), 0);
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], &complaints[i]);
	for (int i = 0; i < THREADS; i++)
		if (complaints[i])
			fail_with("a thread", complaints[i]);
	free((char *)embedded.summary);
}

int main(void)
{
	const struct CMUnitTest tests[] = {RIG_TEST(nothing_waits_but_the_events),
					   RIG_TEST(a_failed_wait_fails_the_launch),
					   RIG_TEST(a_job_keeps_its_place_and_its_images),
					   RIG_TEST(a_loan_outlasts_earlier_jobs),
					   RIG_TEST(an_event_follows_the_callers_commands),
					   RIG_TEST(an_acquisition_that_waits_holds_up_no_one),
					   RIG_TEST(an_upload_waits_for_the_download_before_it),
					   RIG_TEST(threads_share_a_context)};

	return cmocka_run_group_tests(tests, open_test_host, close_test_host);
}
