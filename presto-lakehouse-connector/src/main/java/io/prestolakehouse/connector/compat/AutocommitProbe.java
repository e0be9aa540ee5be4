package io.prestolakehouse.connector.compat;

import com.facebook.airlift.log.Logger;
import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.function.FunctionMetadataManager;
import java.lang.reflect.Method;
import java.util.Optional;

/**
 * Asks the server whether a statement runs in autocommit. Presto 0.296 does not tell a connector, which must know before it
 * commits a write. The classes that know are hidden from plugins, so their public methods are called by reflection.
 */
public final class AutocommitProbe {
    private static final Logger LOG = Logger.get(AutocommitProbe.class);

    private final Object transactionManager;
    private final Method session;
    private final Method transactionId;
    private final Method transactionInfo;
    private final Method isAutocommit;

    private AutocommitProbe(FunctionMetadataManager functions) throws ReflectiveOperationException {
        Method manager = functions.getClass().getMethod("getTransactionManager");
        ClassLoader server = functions.getClass().getClassLoader();
        this.transactionManager = manager.invoke(functions);
        this.session =
                server.loadClass("com.facebook.presto.FullConnectorSession").getMethod("getSession");
        this.transactionId = session.getReturnType().getMethod("getRequiredTransactionId");
        this.transactionInfo =
                manager.getReturnType().getMethod("getOptionalTransactionInfo", transactionId.getReturnType());
        this.isAutocommit = server.loadClass("com.facebook.presto.transaction.TransactionInfo")
                .getMethod("isAutoCommitContext");
    }

    /** Empty on a server that lacks one of the methods. */
    public static Optional<AutocommitProbe> of(FunctionMetadataManager functions) {
        try {
            return Optional.of(new AutocommitProbe(functions));
        } catch (ReflectiveOperationException e) {
            LOG.debug("The server cannot be asked about autocommit: %s", e);
            return Optional.empty();
        }
    }

    /** False if the transaction has ended, so that nothing is committed. A session that no server made has no other statement. */
    public boolean isAutocommit(ConnectorSession statement) {
        if (!session.getDeclaringClass().isInstance(statement)) {
            return true;
        }
        try {
            Optional<?> info = (Optional<?>)
                    transactionInfo.invoke(transactionManager, transactionId.invoke(session.invoke(statement)));
            return info.isPresent() && (Boolean) isAutocommit.invoke(info.get());
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Cannot tell whether the statement runs in a transaction", e);
        }
    }
}
