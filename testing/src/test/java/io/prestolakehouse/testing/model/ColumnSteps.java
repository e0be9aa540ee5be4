package io.prestolakehouse.testing.model;

import io.prestolakehouse.sandbox.client.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The statements that change columns and the fields of structs, on either format. */
record ColumnSteps(Subject table, Model model, Driver driver) {
    /** False if the step makes no sense now. */
    boolean take(Step step) {
        Dice dice = step.dice("step");
        if (step.action() == Action.ADD_COLUMN) {
            add(step, dice);
            return true;
        }
        Predicate<ModelColumn> fits = switch (step.action()) {
            case WIDEN_COLUMN -> column -> column.type().widened().isPresent();
            case DROP_NOT_NULL -> ModelColumn::required;
            case CHANGE_FIELDS -> column -> column.type() == ColumnType.ROW;
            default -> column -> true;
        };
        List<ModelColumn> chosen = dice.some(model.columns(column -> !column.isFixed() && fits.test(column)), 1);
        for (ModelColumn column : chosen) {
            switch (step.action()) {
                case DROP_COLUMN ->
                    alter(step, Alteration.DROP, column, () -> {
                        table.run("ALTER TABLE {t} DROP COLUMN " + column.name(), step);
                        model.drop(column);
                    });
                case RENAME_COLUMN -> {
                    String name = dice.percent(50)
                            ? freeName("c", model.columns())
                            : freeName(column.name() + "x", model.columns());
                    redefine(
                            step,
                            Alteration.RENAME,
                            column.withName(name),
                            () -> table.run(
                                    "ALTER TABLE {t} RENAME COLUMN %s TO %s".formatted(column.name(), name), step));
                }
                case WIDEN_COLUMN ->
                    redefine(step, Alteration.WIDEN, column.widened(), () -> widen(step, column.name(), column));
                case DROP_NOT_NULL -> dropNotNull(step, column);
                case CHANGE_FIELDS ->
                    IntStream.rangeClosed(1, dice.between(1, 3))
                            .forEach(part -> changeField(
                                    step.part(part, step.action()),
                                    model.columns(other -> other.id() == column.id())
                                            .get(0)));
                default -> throw new IllegalArgumentException("Changes no column: " + step);
            }
        }
        return !chosen.isEmpty();
    }

    private void add(Step step, Dice dice) {
        ModelColumn column =
                new ModelColumn(100 + step.number(), freeName("c", model.columns()), dice.pick(driver.types()));
        alter(step, Alteration.ADD, column, () -> {
            table.run("ALTER TABLE {t} ADD COLUMN " + column.definition(), step);
            model.add(column);
        });
    }

    private void dropNotNull(Step step, ModelColumn column) {
        RowSteps statements = new RowSteps(table, model, driver);
        List<Row> withNull = List.of(Rows.visible(model.columns(), step).get(0).with(column, null));
        table.refuses("NOT NULL", () -> statements.insert(step, withNull));
        if (redefine(
                step,
                Alteration.DROP_NOT_NULL,
                column.withRequired(false),
                () -> table.run("ALTER TABLE {t} ALTER COLUMN %s DROP NOT NULL".formatted(column.name()), step))) {
            statements.insert(step, withNull);
            driver.insertIntoModel(withNull);
        }
    }

    private void changeField(Step step, ModelColumn struct) {
        Dice dice = step.dice("step");
        List<ModelColumn> fields = new ArrayList<>(struct.fields());
        ModelColumn field = dice.pick(fields);
        int place = fields.indexOf(field);
        String path = struct.name() + "." + field.name();
        String name = Stream.of("a", "b")
                .filter(first -> fields.stream().noneMatch(other -> other.name().equals(first)))
                .findFirst()
                .orElseGet(() -> freeName("f", fields));
        int choice = dice.below(3);
        if (field.type().widened().isPresent() && dice.percent(60)) {
            fields.set(place, field.widened());
            redefine(step, Alteration.WIDEN_FIELD, struct.withFields(fields), () -> widen(step, path, field));
        } else if (choice == 0) {
            fields.set(place, field.withName(name));
            redefine(
                    step,
                    Alteration.RENAME_FIELD,
                    struct.withFields(fields),
                    () -> table.call(
                            "rename_field", step, "field => " + Sql.literal(path), "new_name => " + Sql.literal(name)));
        } else if (choice == 1 && fields.size() > 1) {
            fields.remove(place);
            redefine(
                    step,
                    Alteration.DROP_FIELD,
                    struct.withFields(fields),
                    () -> table.call("drop_field", step, "field => " + Sql.literal(path)));
        } else {
            ColumnType type = dice.pick(List.of(ColumnType.INTEGER, ColumnType.BIGINT, ColumnType.VARCHAR));
            fields.add(new ModelColumn(30_000 + (int) step.firstSerial(), name, type));
            redefine(
                    step,
                    Alteration.ADD_FIELD,
                    struct.withFields(fields),
                    () -> table.call(
                            "add_field",
                            step,
                            "field => " + Sql.literal(struct.name() + "." + name),
                            "type => " + Sql.literal(type.sql)));
        }
    }

    private void widen(Step step, String path, ModelColumn narrow) {
        table.call(
                "widen_column",
                step,
                "column => " + Sql.literal(path),
                "type => " + Sql.literal(narrow.widened().sqlType()));
    }

    private boolean redefine(Step step, Alteration alteration, ModelColumn changed, Runnable statement) {
        return alter(step, alteration, changed, () -> {
            statement.run();
            model.redefine(changed);
        });
    }

    private boolean alter(Step step, Alteration alteration, ModelColumn column, Runnable statement) {
        boolean done = driver.alter(step, alteration, column, statement);
        if (done) {
            driver.version().ifPresent(id -> model.committed(step, id));
            table.counts.add("columns: " + driver.format() + " " + alteration);
        }
        return done;
    }

    /** The first one, which a dropped or renamed column may have had. */
    private static String freeName(String prefix, List<ModelColumn> taken) {
        return IntStream.iterate(1, number -> number + 1)
                .mapToObj(number -> prefix + number)
                .filter(name -> taken.stream().noneMatch(column -> column.name().equals(name)))
                .findFirst()
                .orElseThrow();
    }
}
