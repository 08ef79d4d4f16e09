/* Draws a run's assembly, or that of one loop. The screens and `hotloop annotate` share it. */
#ifndef HOTLOOP_VIEW_SOURCE_ASSEMBLY_PANE_H
#define HOTLOOP_VIEW_SOURCE_ASSEMBLY_PANE_H

#include "hotloop/analysis/assembly.h"
#include "hotloop/view/source/arrows.h"
#include "hotloop/view/view.h"

struct hl_assembly_row {
    uint32_t instruction;
    bool is_heading; /* names the loop of the instruction below it */
};

struct hl_assembly_pane {
    const struct hl_view *view;
    struct hl_assembly assembly;
    HL_VEC(struct hl_assembly_row) rows;
    uint32_t *row_of; /* each instruction; HL_NONE if it is not listed */
    struct hl_arrow_cell *arrows;
    int lanes, address_width, number_width;
    int scrolled; /* the columns of operands that are off to the left */
};

/* With a `loop` of the tree, it lists only that, and an innermost one's hottest copy first. With
 * HL_NONE, it lists the function. */
void hl_assembly_pane_make(struct hl_assembly_pane *pane, const struct hl_view *view,
                           const struct hl_annotation *annotation, uint32_t run, hl_row_id loop);
void hl_assembly_pane_free(struct hl_assembly_pane *pane);

/* The headings, after what there is to say about missing code. */
void hl_draw_assembly_headings(struct hl_canvas *canvas, const struct hl_assembly_pane *pane);
/* Adds a row to the newest line, after its cursor mark. A narrow canvas gets no addresses. */
void hl_put_assembly_row(struct hl_canvas *canvas, const struct hl_assembly_pane *pane, size_t row);

static inline const struct hl_instruction_facts *
hl_assembly_row_facts(const struct hl_assembly_pane *pane, size_t row)
{
    return &pane->assembly.facts[pane->rows.at[row].instruction];
}

/* In what the tree compares runs by; 0 without cost. */
double hl_assembly_row_heat(const struct hl_assembly_pane *pane, size_t row);

/* The innermost loop of the tree around a row, or HL_NONE; and whether any around it is `loop`. */
hl_row_id hl_assembly_row_loop(const struct hl_assembly_pane *pane, size_t row);
bool hl_assembly_row_is_in(const struct hl_assembly_pane *pane, size_t row, hl_row_id loop);

/* The row that a row branches to, or HL_NONE. */
uint32_t hl_assembly_row_target(const struct hl_assembly_pane *pane, size_t row);

#endif
