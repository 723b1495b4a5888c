/* Programs under `clreach run`, against themselves. */
#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "bench/bench.h"

enum { ROUNDS = 7 };

void bench_bare_launch(const struct bench *b)
{
	printf("%g\n", enqueue_cost(&b->host));
}

/* "argv" starts with three words that put it under the layer. The first round fills the caches. */
static void compare(const struct bench *b, const char *name, double (*measure)(const char *const *),
		    const char *const *argv, double scale, const char *unit)
{
	double times[2][ROUNDS];

	for (int round = -2; round < 2 * ROUNDS; round++) {
		double time = measure(argv + (round & 1 ? 3 : 0));

		if (time < 0)
			host_fail(name, "it fails, or clreach finds an error in it");
		if (round >= 0)
			times[round % 2][round / 2] = scale * time;
	}
	report(b, name, median(times[0], ROUNDS), median(times[1], ROUNDS), unit, NULL);
}

void bench_layer(const struct bench *b)
{
	glob_t examples = {0};

	compare(b, "bare launch", ask_program,
		(const char *[]){COMMAND, "run", "--error-exitcode=1", b->self, "bare-launch",
				 NULL},
		1, "us");
	if (!b->file_count)
		glob(BUILD_DIR "/kernels/example-*", 0, NULL, &examples);
	for (size_t i = 0; i < examples.gl_pathc; i++)
		compare(b, basename(examples.gl_pathv[i]), time_program,
			(const char *[]){COMMAND, "run", "--error-exitcode=1", examples.gl_pathv[i],
					 NULL},
			1e3, "ms");
	for (int i = 0; i < b->file_count; i++)
		compare(b, b->files[i], time_program,
			(const char *[]){COMMAND, "run", "--", "sh", "-c", b->files[i], NULL}, 1e3,
			"ms");
	globfree(&examples);
}
