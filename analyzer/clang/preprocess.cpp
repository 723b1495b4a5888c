#include <clang/Frontend/Utils.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Regex.h>

#include "analyzer/clang/compiler.hpp"
#include "analyzer/clang/syntax.h"

using namespace clang;

namespace
{

/* Keeps the compiler's macros from expanding, if a driver spells them in its own way. */
class Keeper : public PPCallbacks
{
public:
	explicit Keeper(Preprocessor &pp) : pp(pp)
	{
	}

	void MacroDefined(const Token &name, const MacroDirective *directive) override
	{
		if (is_users(pp.getSourceManager(), name.getLocation()) ||
		    pp.getSourceManager().isWrittenInCommandLineFile(name.getLocation()))
			return;
		if (drivers_own.match(name.getIdentifierInfo()->getName()))
			kept.push_back(const_cast<MacroInfo *>(directive->getMacroInfo()));
	}

	void FileChanged(SourceLocation at, FileChangeReason reason, SrcMgr::CharacteristicKind,
			 FileID) override
	{
		if (reason != ExitFile || !pp.getSourceManager().isWrittenInMainFile(at))
			return;
		for (MacroInfo *macro : kept)
			macro->DisableMacro();
		kept.clear();
	}

private:
	Preprocessor &pp;
	std::vector<MacroInfo *> kept;
	llvm::Regex drivers_own{
		"^(CLK_|as_|ATOMIC_|HUGE_|kernel_exec|__kernel_exec|NULL$|NAN$|INFINITY$)"};
};

class Action : public PreprocessorFrontendAction
{
public:
	void ExecuteAction() override
	{
		Preprocessor &pp = getCompilerInstance().getPreprocessor();
		llvm::raw_string_ostream out(text);
		PreprocessorOutputOptions options;

		options.ShowCPP = options.UseLineDirectives = true;
		pp.addPPCallbacks(std::make_unique<Keeper>(pp));
		DoPrintPreprocessedInput(pp, &out, options);
	}

	std::string text;
};

} // namespace

char *clang_preprocess(const clang_job *job, char **diagnostics)
{
	Action action;

	return run_action(action, *job, diagnostics) ? strdup(action.text.c_str()) : nullptr;
}
