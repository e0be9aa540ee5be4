package io.prestolakehouse.connector;

import com.facebook.airlift.bootstrap.LifeCycleManager;
import com.facebook.presto.spi.connector.Connector;
import com.facebook.presto.spi.connector.ConnectorCommitHandle;
import com.facebook.presto.spi.connector.ConnectorMetadata;
import com.facebook.presto.spi.connector.ConnectorPageSourceProvider;
import com.facebook.presto.spi.connector.ConnectorSplitManager;
import com.facebook.presto.spi.connector.ConnectorTransactionHandle;
import com.facebook.presto.spi.connector.EmptyConnectorCommitHandle;
import com.facebook.presto.spi.connector.classloader.ClassLoaderSafeConnectorMetadata;
import com.facebook.presto.spi.connector.classloader.ClassLoaderSafeConnectorPageSourceProvider;
import com.facebook.presto.spi.connector.classloader.ClassLoaderSafeConnectorSplitManager;
import com.facebook.presto.spi.procedure.Procedure;
import com.facebook.presto.spi.session.PropertyMetadata;
import com.facebook.presto.spi.transaction.IsolationLevel;
import com.google.inject.Inject;
import io.prestolakehouse.connector.metadata.LakehouseMetadata;
import io.prestolakehouse.connector.metadata.SqlProperties;
import io.prestolakehouse.connector.metadata.Transactions;
import io.prestolakehouse.connector.scan.PageSourceProvider;
import io.prestolakehouse.connector.scan.SplitManager;
import io.prestolakehouse.connector.types.PrestoTypes;
import io.prestolakehouse.core.catalog.TableCatalog;
import io.prestolakehouse.procedures.Procedures;
import java.util.List;
import java.util.Set;

/** One catalog, as Presto sees it. */
final class LakehouseConnector implements Connector {
    private static final ClassLoader LOADER = LakehouseConnector.class.getClassLoader();

    private final LifeCycleManager lifeCycle;
    private final TableCatalog catalog;
    private final Transactions transactions;
    private final PrestoTypes types;
    private final SplitManager splitManager;
    private final PageSourceProvider pageSources;
    private final SessionProperties sessionProperties;
    private final Procedures procedures;

    @Inject
    LakehouseConnector(
            LifeCycleManager lifeCycle,
            TableCatalog catalog,
            Transactions transactions,
            PrestoTypes types,
            SplitManager splitManager,
            PageSourceProvider pageSources,
            SessionProperties sessionProperties,
            Procedures procedures) {
        this.lifeCycle = lifeCycle;
        this.catalog = catalog;
        this.transactions = transactions;
        this.types = types;
        this.splitManager = splitManager;
        this.pageSources = pageSources;
        this.sessionProperties = sessionProperties;
        this.procedures = procedures;
    }

    @Override
    public ConnectorTransactionHandle beginTransaction(IsolationLevel isolationLevel, boolean readOnly) {
        IsolationLevel.checkConnectorSupports(IsolationLevel.REPEATABLE_READ, isolationLevel);
        return transactions.begin();
    }

    @Override
    public ConnectorMetadata getMetadata(ConnectorTransactionHandle transaction) {
        return new ClassLoaderSafeConnectorMetadata(
                new LakehouseMetadata(catalog, transactions.tables(transaction), types), LOADER);
    }

    @Override
    public ConnectorCommitHandle commit(ConnectorTransactionHandle transaction) {
        transactions.end(transaction);
        return EmptyConnectorCommitHandle.INSTANCE;
    }

    @Override
    public void rollback(ConnectorTransactionHandle transaction) {
        transactions.end(transaction);
    }

    @Override
    public ConnectorSplitManager getSplitManager() {
        return new ClassLoaderSafeConnectorSplitManager(splitManager, LOADER);
    }

    @Override
    public ConnectorPageSourceProvider getPageSourceProvider() {
        return new ClassLoaderSafeConnectorPageSourceProvider(pageSources, LOADER);
    }

    @Override
    public Set<Procedure> getProcedures() {
        return procedures.all();
    }

    @Override
    public List<PropertyMetadata<?>> getSessionProperties() {
        return sessionProperties.all();
    }

    @Override
    public List<PropertyMetadata<?>> getSchemaProperties() {
        return SqlProperties.ofSchemas();
    }

    @Override
    public List<PropertyMetadata<?>> getTableProperties() {
        return SqlProperties.ofTables();
    }

    @Override
    public void shutdown() {
        splitManager.close();
        catalog.close();
        lifeCycle.stop();
    }
}
