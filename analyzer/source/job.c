#include "analyzer/source/job.h"

#include <ctype.h>
#include <string.h>

#include "passes/base/file.h"
#include "passes/base/text.h"

/* Clang's own headers for OpenCL C travel in the program, so it needs no Clang installed. */
EMBED(base_header, CLANG_HEADERS "/opencl-c-base.h");
EMBED(full_header, CLANG_HEADERS "/opencl-c.h");

const char *program_text(const struct program *p, enum names names, struct arena *arena)
{
	const char **parts = NEW(arena, const char *, 2 * p->file_count);
	size_t room = 1;
	char *text, *at;

	for (int i = 0; i < p->file_count; i++) {
		const char *path = p->files[i].path;

		parts[2 * i] = i && names
				       ? line_directive(arena, 1,
							names == NAMES_FULL ? path : basename(path))
				       : "";
		parts[2 * i + 1] = skip_bom(p->files[i].text);
		room += strlen(parts[2 * i]) + p->files[i].size + 1;
	}
	at = text = arena_alloc(arena, room);
	for (int i = 0; i < 2 * p->file_count; i++) {
		at = stpcpy(at, parts[i]);
		if (at > text && at[-1] != '\n')
			*at++ = '\n';
	}
	return text;
}

static const char *prelude_of(const struct program *p, bool every_builtin, struct arena *arena)
{
	const char *lines = "";

	for (const struct macro *m = p->overrides; m < p->overrides + p->override_count; m++) {
		/* Drivers rename built-in functions with macros. */
		bool renames = !m->has_value && islower((unsigned char)*m->name) &&
			       !starts_with(m->name, "cl_");

		lines = arena_printf(arena, "%s#undef %s\n", lines, m->name);
		if (m->defined)
			lines = arena_printf(arena, "%s#define %s %s\n", lines, m->name,
					     renames ? m->name
						     : arena_printf(arena, "%d", m->value));
	}
	return arena_printf(arena,
			    "#pragma clang system_header\n#include \"opencl-c-base.h\"\n%s\n"
			    "#if __OPENCL_C_VERSION__ < 200\n#define __OPENCL_VERSION__ 120\n"
			    "#elif __OPENCL_C_VERSION__ < 300\n#define __OPENCL_VERSION__ 200\n"
			    "#else\n#define __OPENCL_VERSION__ 300\n#endif\n%s" JOB_PRELUDE_END
			    "\n",
			    every_builtin ? full_header : "", lines);
}

static void list_args(const struct program *p, bool every_builtin, struct clang_job *job,
		      struct arena *arena)
{
	static const char *const always[] = {"-triple",
					     "spir64-unknown-unknown",
					     "-x",
					     "cl",
					     "-cl-std=CL1.2",
					     "-cl-kernel-arg-info",
					     "-debug-info-kind=line-tables-only",
					     "-disable-lifetime-markers",
					     "-disable-llvm-verifier",
					     "-ftrivial-auto-var-init=zero",
					     "-ffp-contract=off",
					     "-fno-builtin",
					     "-disable-free",
					     "-nostdsysteminc",
					     "-nobuiltininc",
					     "-ferror-limit",
					     "20",
					     "-Wno-everything",
					     "-Wsystem-headers",
					     "-Wundef"};
	const char **args = NULL;

	for (int i = 0; i < COUNT_OF(always); i++)
		PUSH(arena, args, job->arg_count, always[i]);
	if (!every_builtin)
		PUSH(arena, args, job->arg_count, "-fdeclare-opencl-builtins");
	for (int i = 0; i < p->options.word_count; i++)
		PUSH(arena, args, job->arg_count, p->options.words[i]);
	for (int i = 0; i < p->options.folder_count; i++)
		PUSH(arena, args, job->arg_count,
		     arena_printf(arena, "-I%s", p->options.folders[i]));
	for (const struct input_file *file = p->files + 1; file < p->files + p->file_count; file++)
		PUSH(arena, args, job->arg_count,
		     arena_printf(arena, "-I%.*s.", path_folder_length(file->path), file->path));
	PUSH(arena, args, job->arg_count, "-I."); /* as drivers do */
	job->args = args;
}

struct clang_job job_for(const struct program *p, const char *text, bool every_builtin,
			 struct arena *arena)
{
	struct clang_job job = {.path = p->files[0].path,
				.text = text,
				.base_header = base_header,
				.prelude = prelude_of(p, every_builtin, arena)};

	list_args(p, every_builtin, &job, arena);
	return job;
}

bool lacks_builtin(const char *errors)
{
	return strstr(errors, "undeclared identifier");
}

void die_of(const char *errors)
{
	die(EXIT_REFUSED, "%.*s", (int)MAX(strlen(errors), 1) - 1, errors);
}
