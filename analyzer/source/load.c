/* From files to an LLVM module. */
#include <llvm-c/Analysis.h>
#include <llvm-c/IRReader.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/ir.h"
#include "analyzer/source/job.h"
#include "analyzer/source/record.h"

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

static LLVMModuleRef compile(struct program *p, const char *text, bool every_builtin,
			     struct origin *origin, char **errors, struct arena *arena)
{
	struct record *record = NEW(arena, struct record, 1);
	struct clang_job job = job_for(p, text, every_builtin, arena);
	LLVMModuleRef module;

	*origin = (struct origin){0};
	*record = (struct record){{.program = p, .arena = arena}, origin, .innermost = -1};
	flatten_start(&record->flattener, text);
	job.on_include = record_include;
	job.on_macro = record_macro;
	job.user = record;
	module = clang_compile(LLVMContextCreate(), &job, errors);
	flatten_finish(&record->flattener);
	return module;
}

static LLVMModuleRef load_source(struct program *p, struct origin *origin, struct arena *arena)
{
	const char *text = program_text(p, NAMES_SHORT, arena);
	char *errors;
	LLVMModuleRef module = compile(p, text, false, origin, &errors, arena);

	if (!module && lacks_builtin(errors))
		module = compile(p, text, true, origin, &errors, arena);
	if (!module && p->file_count > 1) /* to name the files as the user did */
		compile(p, program_text(p, NAMES_FULL, arena), true, origin, &errors, arena);
	if (!module)
		die_of(errors);
	origin->hash =
		arena_printf(arena, "%s", hash_source(program_text(p, NAMES_NONE, arena)).hex);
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
