#include "hotloop/pack/pack.h"

#include "cli/commands.h"

#include <fcntl.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_same_file(const char *path, const struct stat *file)
{
    struct stat status;
    int result = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status);
    return result == 0 && status.st_dev == file->st_dev && status.st_ino == file->st_ino;
}

/* Any file in an input's directory may be a part of that input. */
static bool is_input(const struct hl_request *request, const struct stat *output)
{
    struct hl_buf path = { 0 };
    struct stat directory = { 0 };
    hl_buf_puts(&path, request->output);
    bool has_directory = stat(dirname(path.at), &directory) == 0, found = false;
    HL_EACH (const struct hl_input, input, &request->inputs)
        found |= is_same_file(input->path, output) ||
                 (has_directory && is_same_file(input->path, &directory));
    hl_buf_free(&path);
    return found;
}

static bool holds_a_pack(const char *path)
{
    char head[128];
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t got = read(file, head, sizeof head);
    close(file);
    return got > 0 && hl_is_pack((struct hl_str){ head, (size_t)got });
}

/* Only an older pack is replaced, so that `pack -o *.data` loses no recording. */
static bool check_output(const struct hl_request *request, struct hl_error *err)
{
    const char *path = request->output;
    struct stat status;
    if (!path || !*path || strcmp(path, "-") == 0)
        return hl_fail(err, "name the pack to write: hotloop pack -o FILE INPUT...");
    if (stat(path, &status) != 0)
        return true;
    if (!S_ISREG(status.st_mode))
        return hl_fail(err, "%s: not a regular file; give -o the name of one", path);
    if (is_input(request, &status))
        return hl_fail(err, "%s: this is an input, or lies in one; give -o another name", path);
    return status.st_size == 0 || holds_a_pack(path) ||
           hl_fail(err, "%s: this exists and is no pack; give -o another name", path);
}

enum hl_status hl_command_pack(struct hl_session *session)
{
    const struct hl_request *request = &session->request;
    /* The user's own categories are for whoever opens the pack to choose. */
    session->config.rules.count = 0;
    if (!check_output(request, &session->err) || !hl_session_load_whole(session))
        return HL_EXIT_ERROR;
    hl_pack_gather(&session->study);
    struct hl_pack_options options = { .replace = true, .with_source = request->with_source };
    bool ok = hl_pack_write(&session->study, request->output, options, &session->err);
    return ok ? HL_EXIT_OK : HL_EXIT_ERROR;
}
