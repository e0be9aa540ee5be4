package io.prestolakehouse.connector.plan;

import com.facebook.presto.common.QualifiedObjectName;
import com.facebook.presto.spi.function.FunctionMetadataManager;
import com.facebook.presto.spi.function.StandardFunctionResolution;
import com.facebook.presto.spi.relation.CallExpression;

/** Recognises Presto's own functions, and not a user's of the same name. */
record BuiltIns(StandardFunctionResolution resolution, FunctionMetadataManager functions) {
    boolean is(CallExpression call, String name) {
        return functions
                .getFunctionMetadata(call.getFunctionHandle())
                .getName()
                .equals(new QualifiedObjectName("presto", "default", name));
    }

    boolean isCast(CallExpression call) {
        return resolution.isCastFunction(call.getFunctionHandle());
    }
}
