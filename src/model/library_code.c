#include "model/library_code.h"

#include <fnmatch.h>

static const char *const library_functions[] = {
	"std::*",
	"__*",
	"boost::*",
	"absl::*",
	"alloc::*",
	"core::*",
	"hashbrown::*",
	"<alloc::*",
	"<core::*",
	"<std::*",
	"<hashbrown::*",
	"<T as alloc::*",
	"<* as core::alloc::*",
	NULL,
};

/* Names that start with "__" are the implementation's, but compilers give these to users' code. */
static const char *const own_functions[] = {
	"__*_MOD_*", "__static_initialization*", "__cxx_global_*", "__omp_*", "__pyx_*", "__*__",
	NULL,
};

/* An inlined function may have no more than its bare name. */
static const char *const library_files[] = {
	"/usr/include/*", "/usr/lib*", "*/include/c++/*", "*/include/*/c++/*", "/rustc/*",
	"/rust/deps/*",	  NULL,
};

static const char *const library_modules[] = { "libc.so*",
					       "libc-2.*",
					       "libstdc++.so*",
					       "libc++.so*",
					       "libc++abi.so*",
					       "libjemalloc*",
					       "libtcmalloc*",
					       "libmimalloc*",
					       "libpthread*",
					       "ld-musl-*",
					       "libgomp.so*",
					       "libstd-*.so",
					       NULL };

bool library_code_matches(const char *text, const char *const *patterns)
{
	while (text && *patterns)
		if (fnmatch(*patterns++, text, 0) == 0)
			return true;
	return false;
}

bool library_code_has_module(const char *name)
{
	return library_code_matches(name, library_modules);
}

bool library_code_has(const char *module, const char *function, const char *file)
{
	return library_code_has_module(module) || library_code_matches(file, library_files) ||
	       (library_code_matches(function, library_functions) &&
		!library_code_matches(function, own_functions));
}
