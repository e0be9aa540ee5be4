package io.prestolakehouse.core.security;

import com.facebook.presto.spi.SchemaTableName;

/** Rules that are the same for every user and table. */
public enum UniformRules implements AccessRules {
    ALLOW_ALL,
    READ_ONLY;

    @Override
    public boolean allows(String user, TablePrivilege privilege, SchemaTableName table) {
        return this == ALLOW_ALL || privilege == TablePrivilege.SELECT || privilege == TablePrivilege.GRANT_SELECT;
    }

    @Override
    public boolean ownsSchema(String user, String schema) {
        return this == ALLOW_ALL;
    }

    @Override
    public boolean showsSchema(String user, String schema) {
        return true;
    }

    @Override
    public boolean allowsSessionProperty(String user, String property) {
        return true;
    }

    @Override
    public String explain(String user, String needed) {
        return "the catalog is read-only";
    }
}
