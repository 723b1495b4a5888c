#include <stdlib.h>
#include <string.h>

#include "runtime-check/layer/layer.h"

static void kernel_free(void *record)
{
	struct kernel *k = record;

	for (cl_uint i = 0; i < k->arg_count; i++)
		free(k->args[i].bytes);
	free(k->args);
	free(k->name);
	if (k->program)
		k->program->kernel_count--;
	record_drop(k->program);
}

struct kernel *kernel_find(cl_kernel key)
{
	return record_find(key, kernel_free);
}

void kernel_create(cl_kernel key, const struct kernel *original)
{
	struct kernel *k = record_create(key, sizeof(*k), kernel_free);
	cl_program program;
	cl_uint count;
	size_t size;

	if (!k)
		return;
	if (clGetKernelInfo(key, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL) ||
	    clGetKernelInfo(key, CL_KERNEL_NUM_ARGS, sizeof(count), &count, NULL) ||
	    clGetKernelInfo(key, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size) ||
	    !(k->name = calloc(size + 1, 1)) ||
	    clGetKernelInfo(key, CL_KERNEL_FUNCTION_NAME, size, k->name, NULL) ||
	    !(k->args = calloc(count + 1, sizeof(*k->args))) ||
	    !(k->program = record_share(program_find(program)))) {
		handle_retain(key, -1);
		return;
	}
	k->program->kernel_count++;
	k->arg_count = count;
	k->uses_pointers = original && original->uses_pointers;
	for (cl_uint i = 0; original && i < original->arg_count; i++)
		if (original->args[i].is_set)
			kernel_set_arg(key, i, original->args[i].size, original->args[i].bytes,
				       original->args[i].is_pointer);
}

void kernel_set_arg(cl_kernel key, cl_uint index, size_t size, const void *value, bool is_pointer)
{
	struct kernel *k = kernel_find(key);
	struct value *arg = k && index < k->arg_count ? &k->args[index] : NULL;

	if (!arg)
		return;
	if (!value || !arg->bytes || arg->size != size) {
		free(arg->bytes);
		arg->bytes = value ? malloc(size) : NULL;
	}
	if (value && arg->bytes)
		memcpy(arg->bytes, value, size);
	*arg = (struct value){size, arg->bytes, !value || arg->bytes, is_pointer};
}

struct memory *argument_memory(const struct value *arg)
{
	return arg->bytes && arg->size == sizeof(cl_mem) && !arg->is_pointer
		       ? memory_find(*(cl_mem *)arg->bytes)
		       : NULL;
}
