/* Launches in parts: what a part sees, what runs whole, and buffers beyond the budget. */

#include <stdlib.h>

#include "tests/managed.h"

enum { EDGE = 256 };

static const reach_range square = {2, {EDGE, EDGE}, {16, 4}, {0}};
static const char copy[] = KERNEL ") { out[get_global_id(0)] = in[get_global_id(0)] + 1; }";
static const char stencil[] = KERNEL ") { int x = get_global_id(0), y = get_global_id(1);\n"
				     "out[y * 256 + x] = in[max(y - 1, 0) * 256 + x] + in[min(y + "
				     "1, 255) * 256 + x] - in[y * 256 + x]; }";

static void set(reach_setting setting, uint64_t value)
{
	assert_ok(reach_context_set(rig.context, setting, value, &host_error));
}

static const char *obstacle(const reach_range *range)
{
	const char *why;

	assert_ok(reach_kernel_obstacle(rig.kernel, range, REACH_INTO_PARTS, &why, &host_error));
	return why;
}

static void assert_as_whole(const char *source, const char *options, const reach_range *range)
{
	use_kernel(source, options, NULL);
	assert_ok(launch_range(range));
	assert_memory_equal(result(), whole(source, options, range), BYTES);
}

static void a_part_sees_the_whole_launch(void **state)
{
	static const char source[] =
		"#define TIMES 3\n#define ID(d) get_global_id(d)\n"
		"size_t mix(uint d);\n"
		"size_t inner(uint d) { return get_group_id(d) * 3 + get_num_groups(d) * 5 + "
		"ID(d); }\n"
		"kernel void put(global int *to, int what) { to[get_global_linear_id()] = what; "
		"}\n" KERNEL ") {\n  uint sum = 0, d = 0;\n#pragma unroll TIMES\n"
		"  for (int i = 0; i < TIMES; i++) sum = sum * 31 + mix(i) + "
		"get_global_size(d++);\n"
		"  put(out, as_int(sum + (uint)get_global_offset(1)) + "
		"in[get_global_linear_id()]); }\n"
		"size_t mix(uint d) { return inner(d) + 7 * get_global_offset(d) + get_local_id(d) "
		"+ get_work_dim(); }";
	static const reach_range ranges[] = {{1, {4096}, {64}, {1000}},
					     {2, {48, 100}, {8, 2}, {3, 5}},
					     {3, {16, 12, 40}, {4, 3, 2}, {1, 2, 3}}};

	(void)state;
	set(REACH_PARTS_PER_LAUNCH, 5);
	use_kernel(source, "-cl-std=CL3.0", NULL);
	for (int i = 0; i < 3; i++) {
		size_t items = ranges[i].global[0] * (i ? ranges[i].global[1] : 1) *
			       (i > 1 ? ranges[i].global[2] : 1);

		assert_null(obstacle(&ranges[i]));
		assert_ok(launch_range(&ranges[i]));
		assert_memory_equal(result(), whole(source, "-cl-std=CL3.0", &ranges[i]),
				    items * sizeof(int));
		assert_int_equal(count_of(REACH_PARTS), 5 * (i + 1));
	}
}

static void ids_past_32_bits_stay_whole(void **state)
{
	(void)state;
	set(REACH_PARTS_PER_LAUNCH, 4);
	use_kernel(KERNEL ") { out[get_global_id(0) - (5L << 32)] = get_global_id(0) >> 32; }",
		   NULL, NULL);
	assert_ok(launch((size_t)5 << 32, COUNT, NULL));
	assert_int_equal(result()[0], 5);
	assert_int_equal(result()[COUNT - 1], 5);
}

static void halos_are_uploaded_once(void **state)
{
	(void)state;
	set(REACH_PARTS_PER_LAUNCH, 8);
	use_kernel(stencil, NULL, NULL);
	assert_ok(reach_kernel_launch(rig.kernel, &square, &(reach_options){.flags = REACH_TO_HOST},
				      &host_error));
	CHECK(clFinish(host.queue));
	assert_int_equal(count_of(REACH_PARTS), 8);
	assert_int_equal(count_of(REACH_UPLOADED_BYTES), BYTES);
	assert_int_equal(count_of(REACH_DOWNLOADED_BYTES), BYTES);
	assert_int_equal(count_of(REACH_DOWNLOADS), 8);
	assert_memory_equal(result(), whole(stencil, "", &square), BYTES);
	assert_int_equal(count_of(REACH_DOWNLOADED_BYTES), BYTES);
}

static void what_all_parts_write_is_downloaded_once(void **state)
{
	static const char source[] = KERNEL ") { atomic_add(&out[in[get_global_id(0)] & 15], 2); }";

	(void)state;
	set(REACH_PARTS_PER_LAUNCH, 8);
	use_kernel(source, NULL, NULL);
	assert_ok(launch(0, COUNT, &(reach_options){.flags = REACH_TO_HOST}));
	assert_int_equal(result()[15], COUNT / 8 - 1);
	assert_int_equal(count_of(REACH_PARTS), 8);
	assert_int_equal(count_of(REACH_DOWNLOADED_BYTES), 16 * sizeof(int));
}

static void some_kernels_run_whole(void **state)
{
	static const struct {
		const char *source, *why;
	} kernels[] = {{KERNEL ") { if (get_group_id(0) == 0) atomic_xchg(out, 7);\n"
			       "  if (get_local_id(0) == 0) while (atomic_or(out, 0) != 7); }",
			"may wait for each other: a loop that ends on data reads bytes of 'out'"},
		       {KERNEL
			") { volatile global int *flag = out; if (!get_global_id(0)) *flag = 7;\n"
			"  for (int tries = 0; tries < 9; tries++) if (*flag == 7) break; }",
			"may wait for each other"},
		       {KERNEL ") { __asm__ volatile(\"\"); out[get_global_id(0)] = 7; }",
			"inline assembly"},
		       {KERNEL ") { ulong at = (ulong)out; *(global int *)at = 7; }",
			"an address as a number"}};
	reach_range range = {1, {1024}, {64}, {0}};

	(void)state;
	set(REACH_PARTS_PER_LAUNCH, 4);
	for (unsigned i = 0; i < sizeof(kernels) / sizeof(*kernels); i++) {
		assert_as_whole(kernels[i].source, "", &(reach_range){1, {64}, {64}, {0}});
		assert_ok(launch_range(&range));
		assert_ok(reach_context_finish(rig.context, &host_error));
		assert_int_equal(count_of(REACH_PARTS), 2 * (i + 1));
		assert_mentions(obstacle(&range), kernels[i].why);
		assert_ok(reach_buffer_acquire(rig.buffers[1], 0, BYTES, REACH_OVERWRITE,
					       &host_error));
		memset(rig.arrays[1], -1, BYTES);
		reach_buffer_release(rig.buffers[1]);
	}
}

static void a_loop_on_ones_own_data_is_no_wait(void **state)
{
	(void)state;
	set(REACH_PARTS_PER_LAUNCH, 4);
	assert_as_whole(KERNEL
			") { int i = get_global_id(0); while (out[i] < in[i] % 5) out[i]++; }",
			"", &(reach_range){1, {COUNT}, {0}, {0}});
	assert_int_equal(count_of(REACH_PARTS), 4);
}

static void a_stencil_runs_beyond_the_budget(void **state)
{
	(void)state;
	set(REACH_DEVICE_BUDGET, BYTES / 4);
	assert_as_whole(stencil, "", &square);
	assert_in_range(count_of(REACH_PEAK_DEVICE_BYTES), 1, BYTES / 4);
	assert_int_equal(count_of(REACH_UPLOADED_BYTES), BYTES);
	assert_int_equal(count_of(REACH_DOWNLOADED_BYTES), BYTES);
}

static void a_transposition_is_cut_both_ways(void **state)
{
	(void)state;
	set(REACH_DEVICE_BUDGET, BYTES / 2);
	assert_as_whole(KERNEL ") { size_t x = get_global_id(0), y = get_global_id(1);\n"
			       "  out[x * 256 + y] = in[y * 256 + x]; }",
			"", &square);
	assert_in_range(count_of(REACH_PEAK_DEVICE_BYTES), 1, BYTES / 2);
}

static void a_window_holds_only_what_is_reached(void **state)
{
	(void)state;
	set(REACH_DEVICE_BUDGET, BYTES);
	use_kernel(copy, NULL, NULL);
	assert_int_equal(count_of(REACH_DEVICE_BYTES), 0);
	assert_ok(launch(COUNT - 100, 100, NULL));
	assert_int_equal(result()[COUNT - 1], COUNT);
	assert_int_equal(count_of(REACH_DEVICE_BYTES), 2 * BYTES / 64);
	reach_buffer_free(rig.buffers[0]);
	rig.buffers[0] = NULL;
	assert_int_equal(count_of(REACH_DEVICE_BYTES), BYTES / 64);
}

static void the_least_recently_used_window_goes(void **state)
{
	enum { RUN = COUNT / 8 };
	static const struct {
		int run, uploads;
	} steps[] = {{0, 1}, {2, 2}, {0, 2}, {4, 3}, {0, 3}, {2, 4}};

	(void)state;
	set(REACH_DEVICE_BUDGET, 4 * RUN * sizeof(int));
	use_kernel(copy, NULL, NULL);
	for (unsigned i = 0; i < sizeof(steps) / sizeof(*steps); i++) {
		assert_ok(launch(steps[i].run * RUN, RUN, NULL));
		assert_ok(reach_context_finish(rig.context, &host_error));
		assert_int_equal(count_of(REACH_UPLOADED_BYTES),
				 steps[i].uploads * RUN * sizeof(int));
	}
	result();
	for (int at = 0; at < COUNT; at++)
		assert_int_equal(rig.arrays[1][at],
				 at < 5 * RUN && at / RUN % 2 == 0 ? at + 1 : -1);
}

static void what_cannot_fit_is_named(void **state)
{
	cl_mem mem;

	(void)state;
	set(REACH_DEVICE_BUDGET, BYTES / 2);
	use_kernel(KERNEL ") {\nint i = get_global_id(0);\nout[i] = in[i] + in[out[i]]; }", NULL,
		   NULL);
	assert_refused(launch(0, COUNT, NULL), REACH_ERROR_DEVICE_MEMORY, ":3:");
	assert_mentions(host_error.message, "262144 bytes of 'in' by in[?]");
	use_kernel(KERNEL ") { size_t i = get_global_id(0); out[i] = in == out; in[i] = 0; }", NULL,
		   NULL);
	assert_refused(launch(0, COUNT, NULL), REACH_ERROR_DEVICE_MEMORY, "it compares addresses");
	use_kernel(KERNEL ") { __asm__ volatile(\"\"); out[get_global_id(0)] = 7; }", NULL, NULL);
	assert_refused(launch(0, COUNT, NULL), REACH_ERROR_DEVICE_MEMORY,
		       "must run whole: inline assembly");
	assert_mentions(host_error.message, "'out'");
	assert_refused(reach_buffer_lend(rig.buffers[0], NULL, REACH_READ, NULL, &mem, &host_error),
		       REACH_ERROR_DEVICE_MEMORY, "one piece");
	assert_int_equal(result()[0], -1);
	assert_as_whole(copy, "", &(reach_range){1, {COUNT}, {0}, {0}});
}

static void a_wrong_range_is_refused_at_once(void **state)
{
	(void)state;
	set(REACH_PARTS_PER_LAUNCH, 4);
	use_kernel(copy, NULL, NULL);
	assert_refused(launch_range(&(reach_range){1, {1000}, {64}, {0}}), REACH_ERROR_OPENCL,
		       "CL_INVALID_WORK_GROUP_SIZE");
	assert_refused(launch_range(&(reach_range){1, {COUNT}, {COUNT}, {0}}), REACH_ERROR_OPENCL,
		       "CL_INVALID_WORK_GROUP_SIZE");
	assert_ok(launch(0, COUNT, NULL));
	assert_int_equal(result()[COUNT - 1], COUNT);
}

static void an_edited_header_is_not_sliced(void **state)
{
	(void)state;
	write_text("step.h", "#define STEP 1\n");
	use_kernel("#include \"step.h\"\n" KERNEL
		   ") { out[get_global_id(0)] = get_group_id(0) + STEP; }",
		   "-I .", NULL);
	write_text("step.h", "#define STEP 2\n");
	set(REACH_PARTS_PER_LAUNCH, 4);
	assert_ok(launch_range(&(reach_range){1, {256}, {64}, {0}}));
	assert_int_equal(result()[255], 4);
	assert_mentions(obstacle(&square), "a header has changed");
}

static void odd_declarations_are_sliced(void **state)
{
	(void)state;
	set(REACH_DEVICE_BUDGET, BYTES / 2);
	assert_as_whole("typedef int T;\nkernel void k(global const struct { T v; } *restrict "
			"const in, global T out[]) {\n"
			"#pragma OPENCL FP_CONTRACT OFF\n  out[get_global_id(0)] = "
			"in[get_global_id(0)].v + get_group_id(0); }",
			"-w", &(reach_range){1, {COUNT}, {64}, {0}});
	assert_true(count_of(REACH_PARTS) > 1);
}

static void a_read_only_buffer_has_room_for_stray_stores(void **state)
{
	(void)state;
	reach_buffer_free(rig.buffers[0]);
	assert_ok(reach_buffer_wrap(rig.context, rig.arrays[0], BYTES, REACH_READ_ONLY,
				    &rig.buffers[0], &host_error));
	set(REACH_DEVICE_BUDGET, 2 * BYTES);
	assert_as_whole(
		KERNEL
		") { int i = get_global_id(0); if (in[i] < 0) in[i + 9000] = 1; out[i] = in[i]; }",
		"", &(reach_range){1, {64}, {0}, {0}});
}

static void loans_count_against_the_budget(void **state)
{
	reach_buffer *other;
	cl_mem mem;

	(void)state;
	set(REACH_DEVICE_BUDGET, 2 * BYTES);
	assert_ok(reach_buffer_create(rig.context, BYTES, &other, &host_error));
	assert_ok(reach_buffer_lend(other, NULL, REACH_OVERWRITE, NULL, &mem, &host_error));
	assert_as_whole(stencil, "", &square);
	assert_in_range(count_of(REACH_PEAK_DEVICE_BYTES), BYTES, 2 * BYTES);
	reach_buffer_free(other);
}

static void a_buffer_comes_back_after_null(void **state)
{
	(void)state;
	use_kernel(KERNEL ") { out[get_global_id(0)] = in ? in[get_global_id(0)] : -7; }", NULL,
		   NULL);
	assert_ok(launch(0, 8, NULL));
	assert_ok(reach_kernel_set_buffer(rig.kernel, 0, NULL, &host_error));
	assert_ok(reach_kernel_set_buffer(rig.kernel, 0, rig.buffers[0], &host_error));
	assert_ok(launch(0, 8, NULL));
	assert_int_equal(result()[5], 5);
}

static void a_cpu_works_in_place(void **state)
{
	reach_buffer *buffers[2];
	reach_context *context;
	cl_device_type type;
	int *in = malloc(BYTES);

	(void)state;
	CHECK(clGetDeviceInfo(host.device, CL_DEVICE_TYPE, sizeof(type), &type, NULL));
	assert_ok(reach_context_create(host.queue, 0, &context, &host_error));
	reach_context_free(rig.context);
	rig.context = context;
	memcpy(in, rig.arrays[0], BYTES);
	assert_ok(reach_buffer_wrap(context, in, BYTES, REACH_READ_ONLY, &buffers[0], &host_error));
	assert_ok(reach_buffer_create_pinned(context, BYTES, REACH_TO_HOST, &buffers[1],
					     &host_error));
	for (int i = 0; i < 2; i++) {
		reach_buffer_free(rig.buffers[i]);
		rig.buffers[i] = buffers[i];
	}
	use_kernel(stencil, NULL, NULL);
	assert_ok(launch_range(&square));
	assert_ok(reach_buffer_acquire(buffers[1], 0, BYTES, REACH_READ, &host_error));
	assert_memory_equal(reach_buffer_host(buffers[1]), whole(stencil, "", &square), BYTES);
	assert_int_equal(count_of(REACH_UPLOADED_BYTES) + count_of(REACH_DOWNLOADED_BYTES),
			 type & CL_DEVICE_TYPE_CPU ? 0 : 2 * BYTES);
	assert_int_equal(count_of(REACH_DEVICE_BYTES), type & CL_DEVICE_TYPE_CPU ? 0 : 2 * BYTES);
	reach_buffer_free(buffers[0]);
	rig.buffers[0] = NULL;
	free(in);
}

int main(void)
{
	const struct CMUnitTest tests[] = {RIG_TEST(a_part_sees_the_whole_launch),
					   RIG_TEST(ids_past_32_bits_stay_whole),
					   RIG_TEST(halos_are_uploaded_once),
					   RIG_TEST(what_all_parts_write_is_downloaded_once),
					   RIG_TEST(some_kernels_run_whole),
					   RIG_TEST(a_loop_on_ones_own_data_is_no_wait),
					   RIG_TEST(a_stencil_runs_beyond_the_budget),
					   RIG_TEST(a_transposition_is_cut_both_ways),
					   RIG_TEST(a_window_holds_only_what_is_reached),
					   RIG_TEST(the_least_recently_used_window_goes),
					   RIG_TEST(what_cannot_fit_is_named),
					   RIG_TEST(a_wrong_range_is_refused_at_once),
					   RIG_TEST(an_edited_header_is_not_sliced),
					   RIG_TEST(odd_declarations_are_sliced),
					   RIG_TEST(a_read_only_buffer_has_room_for_stray_stores),
					   RIG_TEST(loans_count_against_the_budget),
					   RIG_TEST(a_buffer_comes_back_after_null),
					   RIG_TEST(a_cpu_works_in_place)};

	return cmocka_run_group_tests(tests, open_test_host, close_test_host);
}
