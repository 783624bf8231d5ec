import { CopyTextButton, InfoCard, LinkButton, Progress } from '@backstage/core-components';
import { configApiRef, useApi } from '@backstage/core-plugin-api';
import { useEntity } from '@backstage/plugin-catalog-react';
import { makeStyles, Typography } from '@material-ui/core';
import type { ReactElement, ReactNode } from 'react';
import { parseAddress, SERVICE_ANNOTATION } from '../../common/annotation.ts';
import type { ServiceAddress } from '../../common/requests.ts';
import { fetchDetails } from '../client.ts';
import { LayoutView } from '../layout/layout-view.tsx';
import { Notice } from '../notice.tsx';
import { useAnswer } from '../use-answer.ts';
import { LastApply } from './last-apply.tsx';

const CHANGE_TEMPLATE = 'template:default/change-stateful-service';

const useStyles = makeStyles(({ spacing, palette, typography }) => ({
  split: { display: 'flex', flexWrap: 'wrap', gap: spacing(3, 4) },
  layout: { flex: '3 1 380px', minWidth: 0 },
  facts: { flex: '2 1 270px', minWidth: 0, '& dl': { margin: 0 }, '& dd': { margin: spacing(0.5, 0, 2) } },
  term: { ...typography.overline, lineHeight: 1.4, fontWeight: 700, color: palette.text.secondary },
  copyable: {
    display: 'flex',
    alignItems: 'center',
    gap: spacing(0.5),
    overflowWrap: 'anywhere',
    fontSize: 12,
    '& button svg': { width: 16, height: 16, color: palette.text.secondary },
  },
  links: { display: 'flex', flexWrap: 'wrap', gap: spacing(1) },
}));

function Fact({ term, children }: { term: string; children: ReactNode }): ReactElement {
  return (
    <>
      <dt className={useStyles().term}>{term}</dt>
      <dd>{children}</dd>
    </>
  );
}

function Copyable({ text }: { text: string }): ReactElement {
  return (
    <div className={useStyles().copyable}>
      <code>{text}</code>
      <CopyTextButton variant="tertiary" text={text} aria-label={`Copy ${text}`} />
    </div>
  );
}

function useChangeLink(address: ServiceAddress): string {
  const template = useApi(configApiRef).getOptionalString('berth.changeTemplate') ?? CHANGE_TEMPLATE;
  const [name, namespace = 'default'] = template
    .replace(/^template:/i, '')
    .split('/')
    .toReversed();
  return `/create/templates/${namespace}/${name}?formData=${encodeURIComponent(JSON.stringify({ change: address }))}`;
}

function Details({ address }: { address: ServiceAddress }): ReactElement {
  const classes = useStyles();
  const changeLink = useChangeLink(address);
  const { value, error, loading, retry } = useAnswer(fetchDetails, address);
  if (loading) return <Progress />;
  if (!value)
    return (
      <Notice tone="error" title="The service cannot be shown" onRetry={retry}>
        {error}
      </Notice>
    );
  const { layout, specUrl, lastApply } = value;
  return (
    <div className={classes.split}>
      <div className={classes.layout}>
        <LayoutView layout={layout} />
      </div>
      <div className={classes.facts}>
        <dl>
          <Fact term="Runs in">
            <Typography variant="body2">
              {address.namespace} on {address.cluster}, {layout.location}
            </Typography>
          </Fact>
          {layout.hostName !== null && (
            <Fact term="Host name">
              <Copyable text={layout.hostName} />
            </Fact>
          )}
          {layout.secrets.length > 0 && (
            <Fact term="Secret">
              {layout.secrets.map((secret) => (
                <Copyable key={secret} text={secret} />
              ))}
            </Fact>
          )}
          <Fact term={`Last apply to ${address.cluster}`}>
            <LastApply lastApply={lastApply} />
          </Fact>
        </dl>
        <div className={classes.links}>
          <LinkButton to={changeLink} color="primary" variant="contained" size="small">
            Change
          </LinkButton>
          <LinkButton to={specUrl} color="primary" variant="outlined" size="small">
            View the spec
          </LinkButton>
        </div>
      </div>
    </div>
  );
}

export function ServiceCard(): ReactElement {
  const address = parseAddress(useEntity().entity.metadata.annotations?.[SERVICE_ANNOTATION] ?? '');
  return (
    <InfoCard
      title="Zones and disks"
      subheader={
        <Typography variant="body2" color="textSecondary">
          The layout that the spec declares, not live state
        </Typography>
      }
    >
      {address ? (
        <Details address={address} />
      ) : (
        <Notice tone="warning">This entity needs the annotation {SERVICE_ANNOTATION}: cluster/namespace/name.</Notice>
      )}
    </InfoCard>
  );
}
