/* The analysis of a file, against compiling it. */
#include <glob.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/bench.h"

enum { ROUNDS = 5 };

/* A file that Clang does not compile is left out. */
void bench_analyze(const struct bench *b)
{
	const char *given = getenv("CLANG"), *clang = given ? given : "clang-19";
	double logs[2] = {0};
	glob_t examples = {0};
	int count = 0;

	if (!b->file_count)
		glob(SOURCE_DIR "/kernels/*/*.cl", 0, NULL, &examples);
	for (size_t i = 0; i < b->file_count + examples.gl_pathc; i++) {
		const char *file = b->file_count ? b->files[i] : examples.gl_pathv[i];
		const char *const commands[2][12] = {{COMMAND, "analyze", file},
						     {clang, "-target", "spir64", "-cl-std=CL1.2",
						      "-O2", "-w", "-emit-llvm", "-c", "-o", "-",
						      file}};
		double times[2][ROUNDS];

		if (time_program(commands[1]) < 0)
			continue;
		if (time_program(commands[0]) < 0)
			host_fail(file, "the analysis fails");
		for (int round = 0; round < 2 * ROUNDS; round++)
			times[round % 2][round / 2] = 1e3 * time_program(commands[round % 2]);
		report(b, basename(file), median(times[0], ROUNDS), median(times[1], ROUNDS), "ms",
		       NULL);
		for (int way = 0; way < 2; way++)
			logs[way] += log(median(times[way], ROUNDS));
		count++;
	}
	globfree(&examples);
	if (!count)
		host_fail(clang, "it compiles none of the files");
	report(b, "geometric mean", exp(logs[0] / count), exp(logs[1] / count), "ms", NULL);
}
