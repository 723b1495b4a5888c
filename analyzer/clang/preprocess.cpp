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
	llvm::Regex drivers_own{"^(CLK_|as_|FP_ILOGB|ATOMIC_|HUGE_|kernel_exec|__kernel_exec|NULL$|"
				"NAN$|INFINITY$)"};
};

class Unrolling : public PragmaHandler
{
public:
	Unrolling() : PragmaHandler("unroll")
	{
	}

	/* The printer takes any text for the spelling of a literal. */
	void HandlePragma(Preprocessor &pp, PragmaIntroducer introducer, Token &token) override
	{
		auto operation = std::make_unique<Token[]>(1);
		std::string text = "_Pragma(\"unroll";

		for (pp.Lex(token); token.isNot(tok::eod); pp.Lex(token))
			text += " " + Lexer::Stringify(pp.getSpelling(token));
		operation[0].startToken();
		operation[0].setKind(tok::string_literal);
		operation[0].setFlag(Token::StartOfLine);
		pp.CreateString(text + "\") ", operation[0], introducer.Loc, introducer.Loc);
		pp.EnterTokenStream(std::move(operation), 1, true, false);
	}
};

class Action : public PreprocessorFrontendAction
{
public:
	explicit Action(bool keeps_unrolling) : keeps_unrolling(keeps_unrolling)
	{
	}

	void ExecuteAction() override
	{
		Preprocessor &pp = getCompilerInstance().getPreprocessor();
		llvm::raw_string_ostream out(text);
		PreprocessorOutputOptions options;

		options.ShowCPP = options.UseLineDirectives = true;
		pp.addPPCallbacks(std::make_unique<Keeper>(pp));
		if (keeps_unrolling)
			pp.AddPragmaHandler(new Unrolling);
		DoPrintPreprocessedInput(pp, &out, options);
	}

	bool keeps_unrolling;
	std::string text;
};

} // namespace

char *clang_preprocess(const clang_job *job, bool keeps_unrolling, char **diagnostics)
{
	Action action(keeps_unrolling);

	return run_action(action, *job, diagnostics) ? strdup(action.text.c_str()) : nullptr;
}
