/* yoke run */
#include <stdio.h>

#include "command.h"
#include "output.h"
#include "progress.h"
#include "save.h"

typedef struct job {
    const command *command;
    yoke_cluster *cluster;
    bool has_launched;
    const yoke_kernel_info *kernel;
    const char **texts; /* each parameter's VALUE */
    value *values;
    uint32_t *owners; /* the parameter whose array each one uses */
    yoke_arg *args;
    yoke_declaration *declarations;
    saved_files saves;
    LIST(output) outputs;
} job;

/* For "NAME=..." or just "NAME". */
static yoke_status find_param(const job *j, const char *text, uint32_t *index) {
    size_t length = strcspn(text, "=");
    char names[1024] = "none";
    size_t used = 0;
    for (*index = 0; *index < j->kernel->param_count; ++*index) {
        const char *name = j->kernel->params[*index]->name;
        if (strlen(name) == length && !strncmp(name, text, length)) return YOKE_OK;
        if (used < sizeof names)
            used += (size_t)snprintf(names + used, sizeof names - used, "%s%s", *index ? ", " : "", name);
    }
    return fail(YOKE_ERROR_ARGUMENT, "kernel '%s' has no parameter '%.*s'. It has: %s.", j->kernel->name, (int)length,
                text, names);
}

static yoke_status match_params(job *j) {
    const text_list *words = &j->command->words;
    for (size_t w = 2; w < words->count; w++) {
        const char *equals = strchr(words->items[w], '=');
        uint32_t i;
        if (!equals) return fail(YOKE_ERROR_ARGUMENT, "expected PARAM=VALUE, not '%s'", words->items[w]);
        TRY(find_param(j, words->items[w], &i));
        if (j->texts[i]) return fail(YOKE_ERROR_ARGUMENT, "parameter '%s' is given twice", j->kernel->params[i]->name);
        j->texts[i] = equals + 1;
    }
    for (uint32_t i = 0; i < j->kernel->param_count; i++) {
        const yoke_param_info *param = j->kernel->params[i];
        bool is_array = param->kind == YOKE_PARAM_GLOBAL || param->kind == YOKE_PARAM_CONSTANT;
        j->owners[i] = i;
        if (!j->texts[i])
            return fail(YOKE_ERROR_ARGUMENT, "kernel '%s' is missing an argument: give %s=%s (%s%s)", j->kernel->name,
                        param->name, param->kind == YOKE_PARAM_LOCAL ? "local:COUNT" : "VALUE", param->type_name,
                        is_array ? " array" : "");
        if (starts_with(j->texts[i], "same:")) TRY(find_param(j, j->texts[i] + strlen("same:"), &j->owners[i]));
    }
    return YOKE_OK;
}

static yoke_status save_report(const char *path, const void *unused) {
    (void)unused;
    return write_report(yoke_last_report(), path);
}

static yoke_status save_trace(const char *path, const void *unused) { return (void)unused, timeline_save(path); }

static yoke_status add_output(job *j, output o) {
    TRY(check_writable(o.path));
    return LIST_PUSH(j->outputs, o) ? YOKE_OK : YOKE_ERROR_MEMORY;
}

static yoke_status add_json(job *j, const char *option, output o) {
    if (!o.path) return YOKE_OK;
    file_format format = format_of_name(o.path);
    if (format > FORMAT_UNKNOWN && format != FORMAT_JSON && format != FORMAT_TXT)
        print_warning("%s writes JSON, whatever the name '%s' says. End it in .json.", option, o.path);
    return add_output(j, o);
}

static yoke_status list_outputs(job *j) {
    for (size_t s = 0; s < j->command->saves.count; s++) {
        const char *text = j->command->saves.items[s], *path = strchr(text, '=');
        uint32_t i;
        if (!path++) return fail(YOKE_ERROR_ARGUMENT, "--save takes PARAM=OUT.npy, not '%s'", text);
        TRY(find_param(j, text, &i));
        saved_array what = {j->kernel->params[i]->name, j->kernel->params[j->owners[i]], &j->values[j->owners[i]]};
        if (j->kernel->params[i]->kind == YOKE_PARAM_VALUE || !what.value->memory)
            return fail(YOKE_ERROR_ARGUMENT, "'%s' is not an array, so it cannot be saved", what.name);
        TRY(plan_save(&j->saves, path, what));
    }
    for (size_t s = 0; s < j->saves.count; s++)
        TRY(add_output(j, (output){j->saves.items[s].path, write_saved, &j->saves.items[s]}));
    TRY(add_json(j, "--trace", (output){j->command->trace, save_trace, NULL}));
    return add_json(j, "--report", (output){j->command->report, save_report, NULL});
}

/* An array has the layout of the parameter that owns it. */
static void check_sharing(const yoke_param_info *param, const yoke_param_info *owner, const array *a) {
    if (a->axes > 1 && a->shape[a->axes - 1] == 3 && has_padded_triples(param) != has_padded_triples(owner))
        print_warning("'%s' shares the array of '%s', in which a row of 3 takes the room of %d numbers.", param->name,
                      owner->name, has_padded_triples(owner) ? 4 : 3);
}

static yoke_status read_arguments(job *j) {
    TRY(match_params(j));
    for (uint32_t i = 0; i < j->kernel->param_count; i++)
        if (j->owners[i] == i) TRY(read_value(j->kernel->params[i], j->texts[i], &j->values[i], &j->args[i]));
    for (uint32_t i = 0; i < j->kernel->param_count; i++) {
        if (j->owners[j->owners[i]] != j->owners[i])
            return fail(YOKE_ERROR_ARGUMENT, "'%s' must name a parameter that has an array of its own", j->texts[i]);
        j->args[i] = j->args[j->owners[i]];
        check_sharing(j->kernel->params[i], j->kernel->params[j->owners[i]], &j->values[j->owners[i]].array);
    }
    for (size_t d = 0; d < j->command->declarations.count; d++) {
        uint32_t i;
        TRY(find_param(j, j->command->declarations.items[d], &i));
        j->declarations[d] = (yoke_declaration){.size = sizeof(yoke_declaration), .param = j->kernel->params[i]->name};
        TRY(read_facts(j->command->declarations.items[d], &j->declarations[d]));
    }
    return list_outputs(j);
}

static yoke_status repeat_launch(const job *j, yoke_program *program, yoke_launch *description) {
    yoke_status status = YOKE_OK;
    progress_attach(description, j->command->repeat);
    for (uint64_t i = 0; i < j->command->repeat && !status; i++)
        status =
            j->cluster ? yoke_private_cluster_run(j->cluster, program, description) : yoke_run(program, description);
    progress_stop();
    return status;
}

static yoke_status launch(job *j, yoke_program *program) {
    const command *c = j->command;
    TRY(check_sizes(c, program, j->kernel->name));
    TRY(read_arguments(j));
    yoke_launch description = {.size = sizeof description,
                               .dimensions = c->dimensions,
                               .kernel = j->kernel->name,
                               .args = j->args,
                               .arg_count = j->kernel->param_count,
                               .chunks = (uint32_t)c->chunks,
                               .verify = c->verifies,
                               .declarations = j->declarations,
                               .shared_bytes = c->shared_bytes,
                               .time_limit = c->time_limit,
                               .declaration_count = c->declarations.count};
    memcpy(description.global, c->global, sizeof c->global);
    memcpy(description.local, c->local, sizeof c->local);
    memcpy(description.offset, c->offset, sizeof c->offset);
    j->has_launched = true;
    TRY(repeat_launch(j, program, &description));
    if (!yoke_last_report()) return YOKE_ERROR_MEMORY;
    summarise(yoke_last_report());
    TRY(update_saved(&j->saves));
    return write_outputs(j->outputs.items, j->outputs.count);
}

static yoke_status run_job(const command *c, yoke_program *program, yoke_cluster *cluster) {
    job j = {c, cluster, .kernel = yoke_kernel_find(program, c->words.items[1])};
    uint32_t count = j.kernel ? j.kernel->param_count : 0;
    j.texts = NEW(const char *, count);
    j.values = NEW(value, count);
    j.owners = NEW(uint32_t, count);
    j.args = NEW(yoke_arg, count);
    j.declarations = NEW(yoke_declaration, c->declarations.count);
    yoke_status status = j.kernel && j.texts && j.values && j.owners && j.args && j.declarations ? launch(&j, program)
                                                                                                 : yoke_error_status();
    if (cluster && program && !j.has_launched)
        yoke_private_cluster_run(cluster, program, NULL); /* the others wait to hear */
    for (uint32_t i = 0; j.values && i < count; i++) value_release(&j.values[i]);
    mem_free(j.texts);
    mem_free(j.values);
    mem_free(j.owners);
    mem_free(j.args);
    mem_free(j.declarations);
    saved_files_release(&j.saves);
    mem_free(j.outputs.items);
    return status;
}

static void save_trace_of_rank(const char *roots) {
    char *path = trace_path_of_rank(roots);
    if (path && same_text(path, roots)) /* the launcher did not say which rank this is, or it is a stream */
        fprintf(stderr, "yoke: only the root's trace goes to '%s'\n", roots);
    else if (!path || check_writable(path) || write_outputs(&(output){path, save_trace, NULL}, 1))
        fprintf(stderr, "yoke: %s\n", yoke_error());
    mem_free(path);
}

/* The root has the files, and tells of any failure. */
static yoke_status serve_root(const command *c, yoke_program *program, yoke_cluster *cluster) {
    yoke_status status = program ? YOKE_OK : yoke_error_status();
    for (uint64_t i = 0; i < c->repeat && !status; i++) status = yoke_private_cluster_run(cluster, program, NULL);
    if (!status && c->trace) save_trace_of_rank(c->trace);
    return status;
}

yoke_status run_kernel(const command *c) {
    if (c->words.count < 2 || strchr(c->words.items[1], '='))
        return fail(YOKE_ERROR_ARGUMENT, "'yoke run' needs a file and a kernel's name. See 'yoke run --help'.");
    if (!c->global_text) return fail(YOKE_ERROR_ARGUMENT, "'yoke run' needs --global, the number of work-items");
    TRY(guard_outputs());
    if (c->trace) TRY(timeline_open(NULL));
    yoke_cluster *cluster = NULL;
    bool is_root = true;
    yoke_status status = c->uses_mpi ? join_ranks(c, &cluster, &is_root) : YOKE_OK;
    yoke_context *context = c->uses_mpi ? NULL : yoke_open(c->devices);
    if (!status) status = (is_root ? run_job : serve_root)(c, compile_for(c, context, cluster), cluster);
    yoke_close(context);
    yoke_private_cluster_close(cluster);
    return is_root ? status : YOKE_OK; /* mpirun would kill the root before it had spoken */
}
