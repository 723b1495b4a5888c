/* clreach run */
#include <dlfcn.h>
#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/cli.h"
#include "passes/base/file.h"
#include "reports/json.h"
#include "reports/reports.h"
#include "runtime-check/analysis/cache.h"
#include "runtime-check/layer/journal.h"
#include "runtime-check/trace/device.h"

static const char help[] =
	"Usage: clreach run [OPTION]... -- PROGRAM [ARGUMENT]...\n"
	"Runs an unmodified program, checks each of its launches, and reports when it has ended.\n"
	"\n"
	"  --trace               also run the launches traced, which settles possible findings\n"
	"  --error-exitcode N    end with N if there is a certain finding, or nothing was checked\n"
	"  -o, --output FILE     write the report there, not to standard error\n"
	"  --format text|json|sarif|html\n"
	"\n"
	"Examples:\n"
	"  clreach run -- ./app input.png\n"
	"  clreach run --trace --format html -o report.html -- python3 app.py\n";

enum { OPTION_TRACE = OPTION_OWN, OPTION_EXITCODE };
enum { EXIT_NOT_STARTED = 126, EXIT_NOT_FOUND = 127 };

static const struct option table[] = {OUTPUT_OPTIONS,
				      {"trace", no_argument, NULL, OPTION_TRACE},
				      {"error-exitcode", required_argument, NULL, OPTION_EXITCODE},
				      {0}};

static volatile sig_atomic_t child;

static void pass_signal(int number)
{
	if (child > 0)
		kill(child, number);
}

static void append_to(const char *variable, const char *value, struct arena *arena)
{
	const char *old = getenv(variable);

	if (!old || !strstr(old, value))
		setenv(variable, old && *old ? arena_printf(arena, "%s:%s", old, value) : value, 1);
}

/* A loader that does not know the variable gets the layer in front of it. */
static bool loader_has_layers(void)
{
	char *image = NULL;
	Dl_info loader;
	size_t size;
	bool has = !dladdr(dlsym(RTLD_DEFAULT, "clGetPlatformIDs"), &loader) ||
		   file_read(loader.dli_fname, &image, &size, NULL) ||
		   memmem(image, size, "OPENCL_LAYERS", strlen("OPENCL_LAYERS"));

	free(image);
	return has;
}

/* Returns the folder of the run. */
static const char *prepare(struct arena *arena)
{
	char *folder = arena_printf(arena, "%s/clreach-XXXXXX", P_tmpdir), layer[PATH_MAX];
	const char *link;
	reach_error err;

	if (!find_helper(LAYER_FILE, layer))
		quit(EXIT_REFUSED, "%s is not installed", LAYER_FILE);
	if (!mkdtemp(folder))
		quit(EXIT_REFUSED, "cannot make a folder in %s: %m", P_tmpdir);
	must(file_write(arena_printf(arena, "%s/" JOURNAL_FILE, folder), "", 0, 0600, &err), &err);
	/* The variables cannot hold a path with a colon or a space. */
	link = arena_printf(arena, "%s/" LAYER_FILE, folder);
	if (symlink(layer, link))
		quit(EXIT_REFUSED, "%s: cannot link: %m", link);
	setenv(RUN_FOLDER_VARIABLE, folder, 1);
	append_to("OPENCL_LAYERS", link, arena);
	if (!loader_has_layers())
		append_to("LD_PRELOAD", link, arena);
	return folder;
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
	(void)info, (void)type, (void)walk;
	return remove(path);
}

/* Returns the wait status, or -errno. The terminal's signals reach the program by themselves. */
static int run_program(char *const *argv)
{
	pid_t started;
	int status = -posix_spawnp(&started, argv[0], NULL, NULL, argv, environ);

	if (status)
		return status;
	child = started;
	signal(SIGINT, SIG_IGN);
	signal(SIGQUIT, SIG_IGN);
	signal(SIGTERM, pass_signal);
	signal(SIGHUP, pass_signal);
	while (waitpid(started, &status, 0) < 0 && errno == EINTR)
		continue;
	child = 0;
	signal(SIGINT, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
	return status;
}

/* Of the device of the first launch. They are measured once, and are 0 if they cannot be. */
static void find_rates(const cJSON *report, double rates[2])
{
	const cJSON *kernel = cJSON_GetArrayItem(field(report, "kernels"), 0), *buffer;
	struct hash key = hash_source(text(kernel, "device_key"));
	cJSON *known = cache_load_json(key);
	struct device device;
	long wasted = 0;

	EACH (buffer, report, "buffers")
		wasted += wasted_bytes(buffer);
	for (int i = 0; i < 2; i++)
		rates[i] = (double)integer(cJSON_GetArrayItem(known, i));
	cJSON_Delete(known);
	if (rates[0] > 0 || !wasted || !kernel)
		return;
	unsetenv(RUN_FOLDER_VARIABLE);
	unsetenv("OPENCL_LAYERS");
	if (!device_open(&device, text(kernel, "device"), NULL) &&
	    !device_measure(&device, rates, NULL))
		cache_store_json(key, cJSON_CreateDoubleArray(rates, 2));
	device_close(&device);
}

static void write_report(struct command *c, cJSON *report)
{
	const char *title = "clreach run";
	struct output out;
	cJSON *sarif;

	output_open(&out);
	switch (c->format) {
	case FORMAT_TEXT:
		print_run(out.stream, report);
		break;
	case FORMAT_JSON:
		print_json(out.stream, report);
		break;
	case FORMAT_SARIF:
		print_json(out.stream, sarif = sarif_json(report, &c->arena));
		cJSON_Delete(sarif);
		break;
	case FORMAT_HTML:
		for (int i = 0; i < c->request.path_count; i++)
			title = arena_printf(&c->arena, "%s %s", title, c->request.paths[i]);
		print_page(out.stream, report, title, printed(print_coverage, report, &c->arena),
			   &c->arena);
	}
	if (c->output)
		print_coverage(stderr, report);
	else
		dup2(STDERR_FILENO, STDOUT_FILENO);
	output_close(&out, c->output);
}

static int read_options(struct command *c)
{
	int exit_code = 0;
	char *end;

	c->help = help;
	c->table = table;
	c->runs_program = true;
	c->format = FORMAT_TEXT;
	c->formats = 1 << FORMAT_SARIF | 1 << FORMAT_HTML;
	unsetenv(TRACE_VARIABLE);
	for (int option; (option = next_option(c)) >= 0;) {
		if (option == OPTION_TRACE)
			setenv(TRACE_VARIABLE, "1", 1);
		else if ((exit_code = (int)strtol(optarg, &end, 10)) < 1 || exit_code > 255 || *end)
			quit(EXIT_WRONG_CALL,
			     "--error-exitcode takes a number from 1 to 255, not '%s'", optarg);
	}
	protect_inputs(c, c->output);
	if (c->output &&
	    access(arena_printf(&c->arena, "%.*s.", path_folder_length(c->output), c->output),
		   W_OK) &&
	    access(c->output, W_OK))
		quit(EXIT_WRONG_CALL, "%s: cannot write: %m", c->output);
	return exit_code;
}

int run_command(struct command *c)
{
	int exit_code = read_options(c), status;
	const char *folder = prepare(&c->arena);
	reach_status read;
	reach_error err;
	double rates[2];
	cJSON *report;
	char *journal;

	status = run_program((char *const *)c->request.paths);
	read = file_read(arena_printf(&c->arena, "%s/" JOURNAL_FILE, folder), &journal, NULL, &err);
	nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
	if (status < 0)
		quit(status == -ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_STARTED, "cannot start %s: %s",
		     c->request.paths[0], strerror(-status));
	must(read, &err);
	report = run_json(only_utf8(journal, &c->arena), &c->arena);
	free(journal);
	find_rates(report, rates);
	rank_waste(report, rates, &c->arena);
	write_report(c, report);
	if (!count_findings(report, true) && number(report, "processes") &&
	    (!number(report, "launches") ||
	     number(report, "unanalysed") < number(report, "launches")))
		exit_code = 0;
	cJSON_Delete(report);
	if (!exit_code && WIFSIGNALED(status)) {
		setrlimit(RLIMIT_CORE, &(struct rlimit){0});
		signal(WTERMSIG(status), SIG_DFL);
		raise(WTERMSIG(status));
	}
	return exit_code ? exit_code : WEXITSTATUS(status);
}
