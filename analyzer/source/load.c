/* From files to an LLVM module. */
#include <ctype.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/IRReader.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/ir.h"
#include "analyzer/source/record.h"
#include "passes/base/file.h"

/* Clang's own headers for OpenCL C travel in the program, so it needs no Clang installed. */
#define EMBED(symbol, file)                                                            \
	extern const char symbol[];                                                    \
	__asm__(".pushsection .rodata\n" #symbol ": .incbin \"" CLANG_HEADERS "/" file \
		"\"\n.byte 0\n.popsection")
EMBED(base_header, "opencl-c-base.h");
EMBED(full_header, "opencl-c.h");

static bool is_ir(const struct input_file *file)
{
	const char *dot = strrchr(file->path, '.');

	return starts_with(file->text, "BC\xc0\xde") ||
	       (dot && (!strcmp(dot, ".ll") || !strcmp(dot, ".bc")));
}

static LLVMModuleRef parse_ir(const struct input_file *file)
{
	size_t skipped = skip_bom(file->text) - file->text;
	LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(
		file->text + skipped, file->size - skipped, file->path, true);
	LLVMModuleRef module;
	char *message;

#if LLVM_VERSION_MAJOR >= 22
	if (LLVMParseIRInContext2(LLVMContextCreate(), buffer, &module, &message))
#else
	if (LLVMParseIRInContext(LLVMContextCreate(), buffer, &module, &message))
#endif
		die(EXIT_REFUSED, "%s", message);
	if (LLVMVerifyModule(module, LLVMReturnStatusAction, &message))
		die(EXIT_REFUSED, "%s: invalid IR: %s", file->path, message);
	if (!starts_with(LLVMGetTarget(module), "spir"))
		die(EXIT_REFUSED, "%s: the IR is for '%s'; compile it with -target spir64",
		    file->path, LLVMGetTarget(module));
	return module;
}

/* With "paths", each file after the first starts with a #line; 2 gives them in full. */
static const char *join_files(const struct program *p, int paths, struct arena *arena)
{
	const char **parts = NEW(arena, const char *, 2 * p->file_count);
	size_t room = 1;
	char *text, *at;

	for (int i = 0; i < p->file_count; i++) {
		const char *path = p->files[i].path;

		parts[2 * i] =
			i && paths ? line_directive(arena, 1, paths == 2 ? path : basename(path))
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
			    "#else\n#define __OPENCL_VERSION__ 300\n#endif\n%s",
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

static LLVMModuleRef compile(struct program *p, const char *text, bool every_builtin,
			     struct origin *origin, char **errors, struct arena *arena)
{
	struct record *record = NEW(arena, struct record, 1);
	struct clang_job job = {.path = p->files[0].path,
				.text = text,
				.base_header = base_header,
				.prelude = prelude_of(p, every_builtin, arena),
				.on_include = record_include,
				.on_macro = record_macro,
				.user = record};
	LLVMModuleRef module;

	*origin = (struct origin){0};
	*record = (struct record){{.program = p, .arena = arena}, origin, .innermost = -1};
	flatten_start(&record->flattener, text);
	list_args(p, every_builtin, &job, arena);
	module = clang_compile(LLVMContextCreate(), &job, errors);
	flatten_finish(&record->flattener);
	return module;
}

static LLVMModuleRef load_source(struct program *p, struct origin *origin, struct arena *arena)
{
	const char *text = join_files(p, 1, arena);
	char *errors;
	LLVMModuleRef module = compile(p, text, false, origin, &errors, arena);

	/* The header that declares the vendors' functions too takes ten times as long. */
	if (!module && strstr(errors, "undeclared identifier"))
		module = compile(p, text, true, origin, &errors, arena);
	if (!module && p->file_count > 1) /* to name the files as the user did */
		compile(p, join_files(p, 2, arena), true, origin, &errors, arena);
	if (!module)
		die(EXIT_REFUSED, "%.*s", (int)MAX(strlen(errors), 1) - 1, errors);
	origin->hash = arena_printf(arena, "%s", hash_source(join_files(p, 0, arena)).hex);
	origin->flat_hash = arena_printf(arena, "%s", hash_source(p->flat).hex);
	return module;
}

LLVMModuleRef load_program(struct program *p, struct origin *origin, struct arena *arena)
{
	LLVMModuleRef module;

	for (const struct input_file *file = p->files; file < p->files + p->file_count; file++) {
		if (is_ir(file) && p->file_count > 1)
			die(EXIT_WRONG_CALL,
			    "%s: LLVM IR must be the only file; join modules with llvm-link",
			    file->path);
		if (!is_ir(file) && strlen(file->text) < file->size)
			die(EXIT_REFUSED, "%s: the file has NUL bytes; save it as UTF-8",
			    file->path);
	}
	if (!p->file_count)
		die(EXIT_WRONG_CALL, "there is no source");
	module = is_ir(p->files) ? parse_ir(p->files) : load_source(p, origin, arena);
	origin->options = options_canonical(&p->options, arena);
	origin->address_bits =
		8 * (int)LLVMPointerSizeForAS(LLVMGetModuleDataLayout(module), SPACE_GLOBAL);
	return module;
}
