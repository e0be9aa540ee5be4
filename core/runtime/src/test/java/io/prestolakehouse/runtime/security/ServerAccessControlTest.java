package io.prestolakehouse.runtime.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.testing.context.TestContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServerAccessControlTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({
        "access-control.name=allow-all, ALLOW_ALL",
        "access-control.name : allow-all, ALLOW_ALL",
        "access-control.name=file, LEFT_TO_SERVER",
        "access-control.name=read-only, LEFT_TO_SERVER",
        "access-control.name=ranger, LEFT_TO_SERVER_PLUGIN",
        "'#access-control.name=allow-all', LEFT_TO_SERVER_PLUGIN",
        "access-control.name=\\u00, LEFT_TO_SERVER_PLUGIN"
    })
    void theNameDecidesTheRules(String text, UniformRules rules) throws IOException {
        Path file = Files.writeString(directory.resolve("access-control.properties"), text);

        assertThat(ServerAccessControl.unstatedRules(file)).isEqualTo(rules);
    }

    @Test
    void ofTheServersRulesOnlyAPluginsStandInTheWayOfAnOverwrite() {
        QueryContext context = TestContext.withoutStorage().build();
        SchemaTableName table = new SchemaTableName("s", "t");

        UniformRules.LEFT_TO_SERVER.checkOverwrite(context, table);

        assertThatThrownBy(() -> UniformRules.LEFT_TO_SERVER_PLUGIN.checkOverwrite(context, table))
                .hasMessageContaining("lakehouse.security");
        assertThatThrownBy(() -> UniformRules.READ_ONLY.checkOverwrite(context, table))
                .hasMessageContaining("read-only");
    }

    @Test
    void aMissingFileAllowsAllAndAnUnreadableOneLeast() {
        assertThat(ServerAccessControl.unstatedRules(directory.resolve("missing")))
                .isEqualTo(UniformRules.ALLOW_ALL);
        assertThat(ServerAccessControl.unstatedRules(directory)).isEqualTo(UniformRules.LEFT_TO_SERVER_PLUGIN);
    }
}
