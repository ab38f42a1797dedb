#include "cli/catalog/open.h"

const struct option_group model_options = {
	.title = "Another CPU",
	.options =
		(const struct option_spec[]){
			{ "model", 0, "MODEL", "a name (skylake, zen5), a libpfm PMU or a CPU id" },
			{ "all-models", 0, NULL, "every model that is known" },
			{ 0 },
		},
};
