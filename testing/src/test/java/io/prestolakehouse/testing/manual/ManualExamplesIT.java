package io.prestolakehouse.testing.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.prestolakehouse.sandbox.client.Client;
import io.prestolakehouse.testing.Sandbox;
import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the SQL of the README and the guides. Each page creates a schema, which gets a new name here. */
class ManualExamplesIT {
    private static final String CREATE_SCHEMA = "CREATE SCHEMA ";
    private static final String USE = "USE ";
    private static final Pattern SETTING = Pattern.compile("SET SESSION (\\S+) = '?(.*?)'?|RESET SESSION (\\S+)");

    static List<Page> pages() throws IOException {
        List<Page> pages = Page.withExamples().stream()
                .filter(page -> !page.statements().isEmpty())
                .toList();
        assertThat(pages).as("pages with SQL examples").isNotEmpty();
        return pages;
    }

    @ParameterizedTest
    @MethodSource("pages")
    void theExamplesRunInOrder(Page page) {
        List<String> statements = page.statements();
        assertThat(statements.get(0)).as("the first statement of %s", page).matches(CREATE_SCHEMA + "\\w+");
        String schema = statements.get(0).substring(CREATE_SCHEMA.length());
        String ownSchema = Sandbox.uniqueName(schema);

        Client client = Sandbox.client();
        for (String statement : statements) {
            String sql = statement.replaceAll("\\b" + schema + "\\b", ownSchema);
            Matcher setting = SETTING.matcher(sql);
            if (sql.startsWith(USE)) {
                client = client.withSchema(sql.substring(USE.length()));
            } else if (setting.matches()) {
                assertRuns(client, sql, page);
                client = setting.group(1) == null
                        ? client.withoutSession(setting.group(3))
                        : client.withSession(setting.group(1), setting.group(2));
            } else if (sql.equals("START TRANSACTION")) {
                client = client.startTransaction();
            } else if (sql.equals("COMMIT") || sql.equals("ROLLBACK")) {
                assertRuns(client, sql, page);
                client = client.withoutTransaction();
            } else {
                assertRuns(client, sql, page);
            }
        }
    }

    private static void assertRuns(Client client, String sql, Page page) {
        assertThatCode(() -> client.query(sql)).as("%s: %s", page, sql).doesNotThrowAnyException();
    }
}
