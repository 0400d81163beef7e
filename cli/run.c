/* yoke run */
#include <stdio.h>

#include "command.h"
#include "output.h"
#include "progress.h"
#include "value.h"

typedef struct job {
    const command *command;
    yoke_cluster *cluster;
    bool has_launched;
    const yoke_kernel_info *kernel;
    const char **texts; /* each parameter's VALUE */
    array *arrays;
    uint32_t *owners; /* the parameter whose array each one uses */
    yoke_arg *args;
    yoke_declaration *declarations;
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

static yoke_status save_raw(const char *path, const void *content) {
    const array *a = content;
    return file_replace(path, NULL, 0, a->data, a->bytes);
}

static yoke_status save_npy(const char *path, const void *content) { return npy_write(path, content); }

static yoke_status save_report(const char *path, const void *unused) {
    (void)unused;
    return write_report(yoke_last_report(), path);
}

static yoke_status save_trace(const char *path, const void *unused) { return (void)unused, timeline_save(path); }

static yoke_status add_output(job *j, output o) {
    TRY(check_writable(o.path));
    return LIST_PUSH(j->outputs, o) ? YOKE_OK : YOKE_ERROR_MEMORY;
}

static yoke_status list_outputs(job *j) {
    for (size_t s = 0; s < j->command->saves.count; s++) {
        const char *text = j->command->saves.items[s], *path = strchr(text, '=');
        uint32_t i;
        if (!path++) return fail(YOKE_ERROR_ARGUMENT, "--save takes PARAM=OUT.npy, not '%s'", text);
        TRY(find_param(j, text, &i));
        const array *a = &j->arrays[j->owners[i]];
        if (j->kernel->params[i]->kind == YOKE_PARAM_VALUE || !a->data)
            return fail(YOKE_ERROR_ARGUMENT, "'%s' is not an array, so it cannot be saved", j->kernel->params[i]->name);
        bool is_raw = strlen(path) > 4 && same_text(path + strlen(path) - 4, ".bin");
        TRY(add_output(j, (output){path, is_raw ? save_raw : save_npy, a}));
    }
    if (j->command->trace) TRY(add_output(j, (output){j->command->trace, save_trace, NULL}));
    return j->command->report ? add_output(j, (output){j->command->report, save_report, NULL}) : YOKE_OK;
}

static yoke_status read_arguments(job *j) {
    TRY(match_params(j));
    for (uint32_t i = 0; i < j->kernel->param_count; i++)
        if (j->owners[i] == i) TRY(read_value(j->kernel->params[i], j->texts[i], &j->arrays[i], &j->args[i]));
    for (uint32_t i = 0; i < j->kernel->param_count; i++) {
        if (j->owners[j->owners[i]] != j->owners[i])
            return fail(YOKE_ERROR_ARGUMENT, "'%s' must name a parameter that has an array of its own", j->texts[i]);
        j->args[i] = j->args[j->owners[i]];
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
    return write_outputs(j->outputs.items, j->outputs.count);
}

static yoke_status run_job(const command *c, yoke_program *program, yoke_cluster *cluster) {
    job j = {c, cluster, .kernel = yoke_kernel_find(program, c->words.items[1])};
    uint32_t count = j.kernel ? j.kernel->param_count : 0;
    j.texts = NEW(const char *, count);
    j.arrays = NEW(array, count);
    j.owners = NEW(uint32_t, count);
    j.args = NEW(yoke_arg, count);
    j.declarations = NEW(yoke_declaration, c->declarations.count);
    yoke_status status = j.kernel && j.texts && j.arrays && j.owners && j.args && j.declarations ? launch(&j, program)
                                                                                                 : yoke_error_status();
    if (cluster && program && !j.has_launched)
        yoke_private_cluster_run(cluster, program, NULL); /* the others wait to hear */
    for (uint32_t i = 0; j.arrays && i < count; i++) mem_free(j.arrays[i].data);
    mem_free(j.texts);
    mem_free(j.arrays);
    mem_free(j.owners);
    mem_free(j.args);
    mem_free(j.declarations);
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
