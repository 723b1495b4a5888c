/* A summary is never applied to other code than it describes; the cache of fresh ones. */
#include <glob.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/managed.h"

#define STORE_AT(index) KERNEL ") { out[" index "] = 5; }\n"

static void without_analyzer(bool without)
{
	if (without)
		setenv("CLREACH_ANALYZER", "/no/such/analyzer", 1);
	else
		unsetenv("CLREACH_ANALYZER");
}

/* Returns the one element that the kernel has set, having moved "bytes" for it. */
static int stored_element(uint64_t bytes)
{
	uint64_t before = count_of(REACH_DOWNLOADED_BYTES);
	int found = -1;

	assert_ok(launch(0, 1, NULL));
	result();
	assert_int_equal(count_of(REACH_DOWNLOADED_BYTES) - before, bytes);
	assert_ok(reach_buffer_acquire(rig.buffers[1], 0, BYTES, REACH_READ_WRITE, &host_error));
	for (int i = 0; i < COUNT; rig.arrays[1][i++] = -1) {
		if (rig.arrays[1][i] == -1)
			continue;
		assert_int_equal(rig.arrays[1][i], 5);
		assert_int_equal(found, -1);
		found = i;
	}
	reach_buffer_release(rig.buffers[1]);
	return found;
}

/* The summary does not fit: without an analyzer buffers move whole, and with one, exactly. */
static int element_despite(reach_summary *summary, const char *source, const char *options,
			   const char *reason)
{
	cl_kernel kernel = host_kernel(&host, source, options, "k");
	reach_launch *own;
	int element;

	without_analyzer(true);
	assert_ok(reach_launch_create(summary, kernel, &own, &host_error));
	assert_mentions(reach_launch_fallback(own), reason);
	assert_mentions(reach_launch_fallback(own), "no analyzer");
	reach_launch_free(own);
	clReleaseKernel(kernel);
	use_kernel(source, options, NULL);
	element = stored_element(BYTES);
	without_analyzer(false);
	use_kernel(source, options, summary);
	assert_null(reach_kernel_fallback(rig.kernel));
	assert_int_equal(stored_element(sizeof(int)), element);
	return element;
}

static void a_fitting_summary_needs_no_analyzer(void **state)
{
	reach_summary *summary =
		summary_of("// \xc3\xa9\n#ifndef AT\n#error\n#endif\n" STORE_AT("AT"), "-DAT=3");

	(void)state;
	without_analyzer(true);
	use_kernel("\xef\xbb\xbf// \xc3\xa9\r\n#ifndef AT\r\n#error\r\n#endif\r\n" KERNEL
		   ") { out[AT] = 5; }",
		   " -D AT=3 -w", summary);
	without_analyzer(false);
	assert_null(reach_kernel_fallback(rig.kernel));
	assert_int_equal(stored_element(sizeof(int)), 3);
}

static void edits_and_options_are_noticed(void **state)
{
	char options[4096] = "-I ";
	reach_summary *summary;

	(void)state;
	assert_int_equal(
		element_despite(summary_of(STORE_AT("1"), ""), STORE_AT("2"), "", "other source"),
		2);
	assert_int_equal(element_despite(summary_of(STORE_AT("N"), "-DN=1"), STORE_AT("N"), "-DN=4",
					 "other build options"),
			 4);

	assert_non_null(getcwd(options + 3, sizeof(options) - 3));
	write_text("outer.h", "#include \"inner.h\"\n");
	for (int value = 6; value <= 7; value++) {
		write_text("inner.h", "#define H 1\n");
		summary = summary_of("#include \"outer.h\"\n" STORE_AT("H"), "");
		write_text("inner.h", value == 6 ? "#define H 6\n" : "#define H 7\n");
		if (value == 6)
			assert_int_equal(element_despite(summary,
							 "#include \"outer.h\"\n" STORE_AT("H"),
							 options, "'inner.h'"),
					 6);
		else /* now the cache has the older header too */
			use_kernel("#include \"outer.h\"\n" STORE_AT("H"), options, summary);
		assert_int_equal(stored_element(sizeof(int)), value);
	}
}

static void the_device_decides_the_macros(void **state)
{
	static const char vendor[] =
		"#if defined(__NV_CL_C_VERSION) || defined(POCL_DEVICE_ADDRESS_BITS) || "
		"!defined(cl_amd_media_ops2)\n" STORE_AT("8") "#else\n" STORE_AT("9") "#endif\n";
	static const char version[] = "#define V __OPENCL_VERSION__\n#if V > 120\n" STORE_AT(
		"V") "#else\n" STORE_AT("1") "#endif\n";

	(void)state;
	assert_int_equal(element_despite(summary_of(vendor, ""), vendor, "", "another macro"), 8);
	use_kernel(version, NULL, summary_of(version, ""));
	assert_null(reach_kernel_fallback(rig.kernel));
	assert_true(stored_element(sizeof(int)) > 0);

	use_kernel("#if __has_builtin(__builtin_clz)\n#endif\n" STORE_AT("3"), NULL, NULL);
	assert_mentions(reach_kernel_fallback(rig.kernel), "__has_builtin");
	assert_int_equal(stored_element(BYTES), 3);
}

static void pragmas_and_redefinitions_hide_nothing(void **state)
{
	static const char *const sources[] = {
		"#pragma GCC diagnostic ignored \"-Wundef\"\n#if __x86_64__ || __aarch64__ || "
		"__NV_CL_C_VERSION\n" STORE_AT("3") "#else\n" STORE_AT("9") "#endif\n",
		"#ifndef min\n#define min(a, b) ((a) < (b) ? (a) : (b))\n#endif\n" STORE_AT(
			"min(3, 9)"),
		"#undef N\n#ifndef N\n#define N 3\n#endif\n" STORE_AT("N")};
	char options[4096] = "-I ";

	(void)state;
	for (size_t i = 0; i < sizeof(sources) / sizeof(*sources); i++) {
		use_kernel(sources[i], "-DN=9", NULL);
		assert_int_equal(stored_element(sizeof(int)), 3);
	}
	assert_non_null(getcwd(options + 3, sizeof(options) - 3));
	write_text("system.h", "#pragma GCC system_header\n#include \"config.h\"\n");
	for (int value = 1; value <= 2; value++) {
		write_text("config.h", value == 1 ? "#define H 1\n" : "#define H 2\n");
		use_kernel("#include \"system.h\"\n" STORE_AT("H"), options, NULL);
		assert_int_equal(stored_element(sizeof(int)), value);
	}
}

static size_t cached_files(const char *then_write)
{
	glob_t files = {0};
	struct stat info;
	size_t count;

	glob("own/cache/*", 0, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		assert_int_equal(stat(files.gl_pathv[i], &info), 0);
		assert_int_equal(info.st_mode & 077, 0);
		if (then_write)
			write_text(files.gl_pathv[i], then_write);
	}
	count = files.gl_pathc;
	globfree(&files);
	return count;
}

static bool is_cached(const char *source)
{
	without_analyzer(true);
	use_kernel(source, NULL, NULL);
	without_analyzer(false);
	return !reach_kernel_fallback(rig.kernel);
}

static void the_cache_is_private_bounded_and_checked(void **state)
{
	(void)state;
	setenv("CLREACH_CACHE", "own/cache", 1);
	assert_false(is_cached(STORE_AT("20")));
	use_kernel(STORE_AT("20"), NULL, NULL);
	assert_true(is_cached(STORE_AT("20")));
	assert_int_equal(stored_element(sizeof(int)), 20);

	assert_int_equal(chmod("own/cache", 0777), 0);
	assert_false(is_cached(STORE_AT("20")));
	assert_int_equal(chmod("own/cache", 0700), 0);

	assert_int_equal(cached_files("{\"format\": \"clreach-summ"), 1);
	assert_false(is_cached(STORE_AT("20")));
	use_kernel(STORE_AT("20"), NULL, NULL);
	assert_true(is_cached(STORE_AT("20")));

	write_text("own/cache/notes.json", "not the cache's");
	setenv("CLREACH_CACHE_BYTES", "2000", 1);
	use_kernel(STORE_AT("21"), NULL, NULL);
	assert_true(is_cached(STORE_AT("21")));
	assert_false(is_cached(STORE_AT("20")));
	assert_int_equal(cached_files(NULL), 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {RIG_TEST(a_fitting_summary_needs_no_analyzer),
					   RIG_TEST(edits_and_options_are_noticed),
					   RIG_TEST(the_device_decides_the_macros),
					   RIG_TEST(pragmas_and_redefinitions_hide_nothing),
					   RIG_TEST(the_cache_is_private_bounded_and_checked)};

	return cmocka_run_group_tests(tests, open_test_host, close_test_host);
}
