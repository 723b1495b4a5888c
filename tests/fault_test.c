/* A failure at each OpenCL call in turn: nothing hangs, nothing leaks, and bytes that are handed
 * out are right. The device also poses as a GPU, which makes the library stage its copies.
 */
#include <stdlib.h>
#include <unistd.h>

#include "tests/faults.h"
#include "tests/testing.h"

enum { WIDTH = 1024, PATIENCE_SECONDS = 120 };

static const char source[] =
	"kernel void k(global const int *in, global int *out, int width)\n"
	"{ size_t x = get_global_id(0), y = get_group_id(1) * get_local_size(1) + "
	"get_local_id(1);\n"
	"  out[y * width + x] += in[y * width + x] + in[(y + 1) * width + x]; }";

struct scene {
	unsigned flags;
	bool is_large;
	cl_command_queue second; /* or NULL */
	size_t rows;
	reach_summary *summary;
	reach_context *context;
	reach_program *program;
	reach_kernel *kernel;
	reach_buffer *in, *out;
	int *arrays[2];
	int launches[2]; /* that were accepted: on the left half of the columns, and on the right */
	int failures;
};

static size_t bytes_of(const struct scene *s)
{
	return (s->rows + 1) * WIDTH * sizeof(int);
}

static bool ok(struct scene *s, reach_status status)
{
	s->failures += status != REACH_OK;
	if (status && status != REACH_ERROR_OPENCL && status != REACH_ERROR_DEVICE_MEMORY)
		fail_with("a call", host_error.message);
	return !status;
}

static bool set_up(struct scene *s)
{
	return ok(s,
		  reach_context_create_on((cl_command_queue[]){host.queue, s->second},
					  s->second ? 2 : 1, s->flags, &s->context, &host_error)) &&
	       ok(s, reach_program_create(s->context, source, NULL, s->summary, &s->program,
					  &host_error)) &&
	       ok(s, reach_kernel_create(s->program, "k", &s->kernel, &host_error)) &&
	       ok(s, reach_buffer_wrap(s->context, s->arrays[0], bytes_of(s), 0, &s->in,
				       &host_error)) &&
	       ok(s, reach_buffer_wrap(s->context, s->arrays[1], bytes_of(s), 0, &s->out,
				       &host_error)) &&
	       ok(s, reach_kernel_set_buffer(s->kernel, 0, s->in, &host_error)) &&
	       ok(s, reach_kernel_set_buffer(s->kernel, 1, s->out, &host_error)) &&
	       ok(s, reach_kernel_set_arg(s->kernel, 2, sizeof(int), &(int){WIDTH}, &host_error));
}

static void launch(struct scene *s, int halves, uint64_t parts, uint64_t budget,
		   const reach_options *options)
{
	assert_ok(reach_context_set(s->context, REACH_PARTS_PER_LAUNCH, parts, &host_error));
	assert_ok(reach_context_set(s->context, REACH_DEVICE_BUDGET, budget, &host_error));
	if (ok(s, reach_kernel_launch(
			  s->kernel, &(reach_range){2, {halves * WIDTH / 2, s->rows}, {64, 1}, {0}},
			  options, &host_error)))
		for (int i = 0; i < halves; i++)
			s->launches[i]++;
}

static void check_result(struct scene *s)
{
	for (size_t at = 0; at < s->rows * WIDTH; at += 7)
		if (s->arrays[1][at] !=
		    s->launches[at % WIDTH >= WIDTH / 2] * (int)(2 * at + WIDTH))
			fail_with("an acquisition", "it gave a stale byte");
	reach_buffer_release(s->out);
}

static void look(struct scene *s)
{
	if (ok(s, reach_buffer_acquire(s->out, 0, bytes_of(s), REACH_READ_WRITE, &host_error)))
		check_result(s);
}

/* The test's own calls may be struck too. */
static bool completes(cl_event event)
{
	cl_int status = clWaitForEvents(1, &event);

	if (status == CL_OUT_OF_RESOURCES)
		status = clWaitForEvents(1, &event);
	clReleaseEvent(event);
	return !status;
}

static void look_later(struct scene *s, cl_event after)
{
	cl_event ready;

	if (!ok(s, reach_buffer_enqueue_acquire(
			   s->out, NULL, REACH_READ,
			   &(reach_options){0, after != NULL, after ? &after : NULL, &ready},
			   &host_error)))
		return;
	if (completes(ready))
		check_result(s);
	reach_buffer_release(s->out);
}

static void play(struct scene *s)
{
	cl_event done = NULL;
	reach_buffer *pinned;
	cl_mem mem;

	launch(s, 1, 0, 0, NULL);
	look(s);
	launch(s, 2, 0, 0, NULL);
	look_later(s, NULL);
	launch(s, 2, 3, 0, &(reach_options){.flags = REACH_TO_HOST, .event = &done});
	launch(s, 1, 0, 0, NULL);
	if (ok(s, reach_buffer_lend(s->in, NULL, REACH_READ, NULL, &mem, &host_error)))
		ok(s, reach_buffer_reclaim(s->in, NULL, &host_error));
	look_later(s, done);
	if (done)
		clReleaseEvent(done);
	look(s);
	launch(s, 2, 0, bytes_of(s), NULL);
	look(s);
	launch(s, 1, 0, 0, NULL);
	look(s);
	if (ok(s, reach_buffer_create_pinned(s->context, 4096, 0, &pinned, &host_error)))
		reach_buffer_free(pinned);
	ok(s, reach_context_finish(s->context, &host_error));
}

static const char *perform(struct scene s, long fault, int *failures)
{
	long live = faults_live_objects();
	const char *struck;

	alarm(PATIENCE_SECONDS);
	for (size_t at = 0; at < bytes_of(&s) / sizeof(int); at++) {
		s.arrays[0][at] = (int)at;
		s.arrays[1][at] = 0;
	}
	faults_arm(fault, s.is_large || s.second);
	if (set_up(&s))
		play(&s);
	reach_context_free(s.context);
	reach_buffer_free(s.out);
	reach_kernel_free(s.kernel);
	reach_buffer_free(s.in);
	reach_program_free(s.program);
	struck = faults_disarm();
	CHECK(clFinish(host.queue));
	if (faults_live_objects() != live)
		fail_with("objects leak after a failure of", struck);
	if (!struck && s.failures)
		fail_with("without a fault", host_error.message);
	*failures += s.failures > 0;
	return struck;
}

/* Some failures are survived, such as that of a measurement or a release. */
static void sweep(unsigned flags, bool poses_as_gpu, cl_command_queue second)
{
	struct scene s = {flags, poses_as_gpu, second, poses_as_gpu ? 1024 : 8,
			  .summary = summary_of(source, "")};
	long fault = 1;
	int failures = 0;

	faults_pose_as_gpu(poses_as_gpu);
	for (int i = 0; i < 2; i++)
		s.arrays[i] = aligned_alloc(4096, bytes_of(&s));
	perform(s, 0, &failures);
	while (perform(s, fault, &failures))
		fault++;
	print_message("%ld calls, %d errors\n", fault - 1, failures);
	assert_true(failures > fault / 3);
	faults_pose_as_gpu(false);
	reach_summary_free(s.summary);
	free(s.arrays[0]);
	free(s.arrays[1]);
}

static void in_separate_memory(void **state)
{
	(void)state;
	sweep(REACH_POISON, false, NULL);
}

static void in_place_where_the_device_can(void **state)
{
	(void)state;
	sweep(0, false, NULL);
}

static void on_two_devices(void **state)
{
	struct host other = host_on(host.device);

	(void)state;
	sweep(REACH_POISON, false, other.queue);
	host_close(&other);
}

static void through_the_ring(void **state)
{
	long before = faults_pinned_bytes();

	(void)state;
	sweep(REACH_POISON, true, NULL);
	assert_true(faults_pinned_bytes() > before);
}

/* Up without waiting, and down again. Returns whether both calls, and the upload, succeeded. */
static bool round_trip(cl_mem mem, const reach_region *region, int *from, int *to, size_t count)
{
	static int salt;
	cl_event done;
	bool is_up;

	salt++;
	for (size_t at = 0; at < count; at++) {
		from[at] = (int)at + salt;
		to[at] = -1;
	}
	faults_absorb_failures(true);
	if (reach_enqueue_upload(host.queue, mem, from, region, &(reach_options){.event = &done},
				 &host_error))
		return false;
	is_up = completes(done) && !faults_absorb_failures(true);
	if (!is_up ||
	    reach_enqueue_download(host.queue, mem, to, region,
				   &(reach_options){.flags = REACH_BLOCKING}, &host_error))
		return false;
	for (size_t at = 0; at < count; at++)
		if (to[at] != (at % WIDTH < WIDTH - 64 ? from[at] : -1))
			fail_with("a round trip", "it changed a byte");
	return true;
}

static void level_one_through_the_ring(void **state)
{
	enum { ROWS = 4096, COUNT = ROWS * WIDTH, MAX_WARMING_ROUNDS = 12 };
	int *from = malloc(COUNT * sizeof(int)), *to = malloc(COUNT * sizeof(int)), failures = 0;
	cl_kernel kernel = host_kernel(&host, source, "", "k");
	cl_mem mem = host_buffer(&host, COUNT * sizeof(int));
	long live = faults_live_objects(), pinned, fault = 0;
	const reach_region *region;
	reach_launch *launch;

	(void)state;
	faults_pose_as_gpu(true);
	assert_ok(reach_launch_create(NULL, kernel, &launch, &host_error));
	for (int i = 0; i < 2; i++)
		assert_ok(reach_launch_set_buffer(launch, i, mem, &host_error));
	assert_ok(reach_launch_set_arg(launch, 2, sizeof(int), &(int){WIDTH}, &host_error));
	assert_ok(reach_launch_evaluate(
		launch, &(reach_range){2, {WIDTH - 64, ROWS - 1}, {64, 1}, {0}}, 0, &host_error));
	region = reach_launch_region(launch, 0, REACH_SET_READ);
	for (int i = 0; i < MAX_WARMING_ROUNDS; i++)
		assert_true(round_trip(mem, region, from, to, COUNT));
	do {
		alarm(PATIENCE_SECONDS);
		faults_arm(++fault, true);
		failures += !round_trip(mem, region, from, to, COUNT);
	} while (faults_disarm());
	pinned = faults_pinned_bytes();
	assert_true(round_trip(mem, region, from, to, COUNT));
	assert_int_equal(faults_pinned_bytes() - pinned, 2 * reach_region_bytes(region));
	assert_true(failures > 0);
	reach_launch_free(launch);
	faults_absorb_failures(false);
	faults_pose_as_gpu(false);
	assert_int_equal(faults_live_objects(), live);
	clReleaseMemObject(mem);
	clReleaseKernel(kernel);
	free(from);
	free(to);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(in_separate_memory),
		cmocka_unit_test(in_place_where_the_device_can), cmocka_unit_test(on_two_devices),
		cmocka_unit_test(through_the_ring), cmocka_unit_test(level_one_through_the_ring)};

	return cmocka_run_group_tests(tests, open_test_host, close_test_host);
}
