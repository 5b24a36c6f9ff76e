#include "host/cli/standards.h"

#include "host/base/text.h"
#include "host/cli/commands.h"
#include "host/entries/db/database.h"
#include "host/judge/verdict/requirements.h"
#include "host/present/text/output.h"

enum status standards_load(const struct options *options, struct standards *standards,
                           struct error *error)
{
    *standards = (struct standards){.expectations.strict = options->strict};
    return expectations_load(options->expectations, &standards->expectations.accepted, error)
               ? STATUS_FAILED
               : requirements_load(options->requirements, &standards->requirements, error);
}

void standards_free(struct standards *standards)
{
    json_decref(standards->expectations.accepted);
    json_decref(standards->requirements);
}

enum status standards_judge_file(const struct options *options, struct result *result,
                                 struct error *error)
{
    struct standards standards;
    *result = (struct result){0};
    const bool failed = standards_load(options, &standards, error) ||
                        result_load(options->operands[0], result, error);
    if (!failed) {
        expectations_apply(&standards.expectations, result);
        expectations_name_unused(standards.expectations.accepted, complain);
        requirements_apply(standards.requirements, result);
        requirements_add_unmatched(standards.requirements, result);
    }
    standards_free(&standards);
    return failed ? STATUS_FAILED : STATUS_OK;
}

void print_result(const struct options *options, const struct result *result)
{
    struct database database;
    database_locate(options->supervision.executable, NULL, &database);
    if (text_equal(options->format, "table")) {
        database.without_series = true;
        database_read(&database);
        EACH (device, result->devices)
            database_set_references(&database, result->started, device);
    }
    output_result(options->format, result, stdout);
    EACH (device, result->devices)
        EACH (finding, device->findings)
            finding->reference = NULL;
    database_free(&database);
}
