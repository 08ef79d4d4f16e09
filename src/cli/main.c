#include "cli/commands.h"
#include "cli/usage.h"
#include "hotloop/base/mishaps.h"
#include "hotloop/binary/namer.h"

#include <errno.h>
#include <langinfo.h>
#include <locale.h>
#include <sys/ioctl.h>
#include <unistd.h>

static struct hl_output standard_output(const struct hl_request *request)
{
    struct winsize size;
    return (struct hl_output){
        .file = stdout,
        .width = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0,
        .ascii = request->view.ascii || strcmp(nl_langinfo(CODESET), "UTF-8") != 0,
    };
}

static enum hl_status run(struct hl_session *session, int argc, char **argv)
{
    static enum hl_status (*const commands[HL_COMMANDS])(struct hl_session *) = {
        [HL_BROWSE] = hl_command_browse,   [HL_REPORT] = hl_command_report,
        [HL_SUMMARY] = hl_command_summary, [HL_CHECK] = hl_command_check,
        [HL_PACK] = hl_command_pack,       [HL_ANNOTATE] = hl_command_annotate,
    };
    struct hl_request *request = &session->request;
    if (!hl_parse_request(request, argc, argv, &session->err))
        return HL_EXIT_ERROR;
    if (request->help)
        hl_print_usage(stdout);
    else if (request->version)
        puts("hotloop " HL_VERSION);
    if (request->help || request->version)
        return HL_EXIT_OK;
    /* It needs no config, and a fault in that must not cost a job. */
    if (request->command == HL_RECORD)
        return hl_command_record(session);
    hl_catch_mishaps();
    if (!hl_config_load(&session->config, request->config, request->theme, &session->err))
        return HL_EXIT_ERROR;
    hl_config_apply(&session->config, &request->view);
    session->output = standard_output(request);
    request->load.spares = hl_spares_new();
    return commands[request->command](session);
}

int main(int argc, char **argv)
{
    /* Only the character set: numbers are read and written with a point everywhere. */
    setlocale(LC_CTYPE, "");
    /* Its study and spares are left to the system, which frees them far sooner than we could. */
    static struct hl_session session;
    enum hl_status status = run(&session, argc, argv);
    if (status == HL_EXIT_ERROR) {
        hl_complain("%s", session.err.text);
    } else if (fflush(stdout) != 0 || ferror(stdout)) {
        hl_complain("standard output: %s", strerror(errno));
        status = HL_EXIT_ERROR;
    }
    hl_config_free(&session.config);
    hl_request_free(&session.request);
    return (int)status;
}
